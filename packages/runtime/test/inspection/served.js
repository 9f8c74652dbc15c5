import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished } from 'vitest';
import { till } from '../fixtures/inspected.js';
import { launch, tempDir } from '../harness.js';

/** A team with its control API. */
export async function served(children, options) {
  const dir = tempDir();
  const launched = await launch(children, { dir, control: true, ...options });
  const { url, token } = JSON.parse(readFileSync(join(dir, 'control.json'), 'utf8'));
  const headers = { authorization: `Bearer ${token}` };
  return {
    ...launched,
    read: async (route) => (await fetch(`${url}/v1/${route}`, { headers })).json(),
    /** Resolves once the first line has come. */
    async follow(route) {
      const stream = { lines: [], ended: false, stop: () => request.destroy() };
      const request = get(`${url}/v1/${route}`, { headers }, (input) => {
        createInterface({ input })
          .on('line', (line) => stream.lines.push(JSON.parse(line)))
          .on('error', () => {})
          .on('close', () => (stream.ended = true));
      });
      onTestFinished(stream.stop);
      await expect.poll(() => stream.lines.length).toBeGreaterThan(0);
      return stream;
    },
  };
}

/** The till's role does not name the secret, so its thread does not know it. */
export function servedWithSecret(options) {
  const tree = { roles: { clerk: { observes: ['*'] } } };
  return served([{ agent: till, role: 'clerk' }], { tree, secrets: { KEY: 'open-sesame-1234' }, ...options });
}
