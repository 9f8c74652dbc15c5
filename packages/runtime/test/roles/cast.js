import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { launch, named, script } from '../harness.js';

/** A puppet for each role, with the role's name. */
export const castOf = (roles) => Object.keys(roles).map((role) => named(role, { role }));

/** The data of a `run.async` ask that answers with what `fn` returns, or with the code and message of its error. */
export const attempt = (fn, args) =>
  script(
    `async (step) => {
      try {
        step.self.reply({ value: await (${fn})(step) });
      } catch ({ code, message }) {
        step.self.reply({ code, message });
      }
    }`,
    args,
  );

export async function launchRoles(roles, { children = castOf(roles), ...options } = {}) {
  const launched = await launch(children, { threads: 1, ...options, tree: { roles } });
  const { team } = launched;
  return {
    ...launched,
    does: (name, fn, args) => team.ask(name, 'run.async', attempt(fn, args)),
    /** The audited denials, each as its initiator and reason. */
    denials: async () => (await team.workspace.audit({ kind: 'denial' })).map(({ by, data }) => [by, data.reason]),
  };
}

export const denied = (words) => ({ code: 'DENIED', message: expect.stringContaining(words) });

const SEARCH = `
  const { readdirSync, readFileSync } = require('node:fs');
  const [dir, text] = process.argv.slice(1);
  const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const found = files.filter(({ parentPath, name }) => readFileSync(parentPath + '/' + name).includes(text));
  console.log(JSON.stringify(found.map(({ name }) => name)));`;

/** The files of a `dir` whose bytes hold the text. Reading them in this process would drop SQLite's locks on them. */
export const filesWith = (dir, text) => JSON.parse(execFileSync(process.execPath, ['-e', SEARCH, '--', dir, text]));
