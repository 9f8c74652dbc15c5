// @ts-check
import { ok, strictEqual } from 'node:assert';
import { fork } from 'node:child_process';
import { once } from 'node:events';

/**
 * Starts the stand-in for the inspector's page, and resolves when each of its requests has had a first answer.
 * @param {string | undefined} dir
 * @param {string} view
 * @returns {Promise<() => Promise<void>>} Closes it, and throws if any request failed.
 */
export async function openInspector(dir, view) {
  ok(dir, 'The inspector needs a --dir.');
  const page = fork(new URL('inspector-page.js', import.meta.url), [dir, view], { execArgv: [] });
  const exited = once(page, 'exit');
  await Promise.race([once(page, 'message'), exited]);
  return async () => {
    if (page.connected) page.disconnect();
    const [code] = await exited;
    strictEqual(code, 0, "One of the inspector's requests failed.");
  };
}
