import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Troupe reads the same tsconfig.json for the agents' threads, so an alias is declared once.
  resolve: { tsconfigPaths: true },
  test: {
    name: 'support-desk',
    testTimeout: 60_000,
    expect: { poll: { timeout: 30_000 } },
    // Only for a `troupe` that is linked, as it is here. Vitest leaves an installed one to Node by itself.
    server: { deps: { external: [/\/dist\//] } },
  },
});
