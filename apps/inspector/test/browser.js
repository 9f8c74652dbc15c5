import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { startTeam } from 'troupe';
import { afterAll, test as anyTest, expect, onTestFinished } from 'vitest';
import { sandbox } from '../../cli/test/sandbox.js';
import shop from './fixtures/team.js';

const NO_BROWSER = 'The inspector is tested in Chromium. Put `chromium` on PATH, or its path in CHROMIUM_PATH.';

const executablePath =
  process.env.CHROMIUM_PATH ||
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
    .find(existsSync);

if (!executablePath && process.env.CI) throw new Error(NO_BROWSER);
if (!executablePath) process.stderr.write(`Skipped. ${NO_BROWSER}\n`);

export const test = anyTest.skipIf(!executablePath);

let launched;
afterAll(async () => (await launched)?.close());

export async function newPage() {
  // No name resolves, so not even a connection that Chromium opens ahead of a request leaves the machine.
  const loopbackOnly = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1';
  launched ??= chromium.launch({
    executablePath,
    args: ['--disable-gpu', '--disable-quic', '--no-proxy-server', loopbackOnly],
  });
  return (await launched).newPage({ viewport: { width: 1400, height: 900 } });
}

/** A page on an inspector. Any script error or foreign request fails the test. */
export async function visit(url, at = '') {
  const page = await newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => new URL(request.url()).origin === url.origin || faults.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(`${url}#${at}`);
  return {
    page,
    press: (name, within = page) => within.getByRole('button', { name, exact: true }).click(),
    region: (name) => page.getByRole('region', { name, exact: true }),
  };
}

/** A real team, a real `troupe inspect`, and a page on it. */
export async function inspect({ definition = shop, at = '', env = {}, ...options } = {}) {
  const box = sandbox(env);
  async function start() {
    const team = await startTeam(definition, {
      dir: box.path('.troupe'),
      control: true,
      log: { level: 'fatal' },
      ...options,
    });
    onTestFinished(() => team.close());
    return team;
  }
  const team = await start();
  const server = box.start(['inspect', '--no-open']);
  await expect.poll(() => server.output).toMatchObject({ stdout: expect.stringMatching(/http:\S+\n/) });
  const url = new URL(server.output.stdout.match(/http:\S+/)[0]);

  return { team, start, server, url, ...(await visit(url, at)) };
}

/** Waits on the text of all that a locator finds. */
export const expectText = (locator) => expect.poll(async () => (await locator.allTextContents()).join('\n'));
