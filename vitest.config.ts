import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { projects } from './vitest.workspace.js';

export default defineConfig({
  test: {
    projects,
    // Most tests wait on threads and processes, so even two cores have room for more than one.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    // A test that forgets the scripted model's address then fails at once, and cannot reach the API or the developer's key.
    env: { ANTHROPIC_BASE_URL: 'no address in tests', ANTHROPIC_API_KEY: '', ANTHROPIC_AUTH_TOKEN: '' },
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 10 } },
    // Tests load the built package as Node does, so that they and their worker threads run the same code.
    server: { deps: { external: [/\/dist\//] } },
  },
});
