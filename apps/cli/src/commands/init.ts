import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import type { Command } from 'commander';
import { EXIT, Failure } from '../failure.js';
import { examples } from '../help.js';
import { STARTER } from '../starter.js';
import { indent, toned } from '../terminal/line.js';
import { print } from '../terminal/output.js';

/** Whether Node takes a `.js` file in this folder for an ES module. */
async function hasModules(folder: string): Promise<boolean> {
  const manifest = await readFile(join(folder, 'package.json'), 'utf8').catch(() => undefined);
  if (manifest !== undefined) return /"type"\s*:\s*"module"/.test(manifest);
  return dirname(folder) !== folder && hasModules(dirname(folder));
}

function findsTroupe(file: string): boolean {
  try {
    return Boolean(createRequire(resolve(file)).resolve('troupe/package.json'));
  } catch {
    return false;
  }
}

async function init(folder: string): Promise<void> {
  const existing = ['js', 'mjs', 'ts', 'mts'].map((end) => join(folder, `team.${end}`)).find(existsSync);
  if (existing)
    throw new Failure(
      EXIT.failed,
      `${existing} exists, and is left as it is.`,
      'Name another folder: troupe init demo',
    );
  const file = join(folder, (await hasModules(resolve(folder))) ? 'team.js' : 'team.mjs');
  await mkdir(folder, { recursive: true });
  await writeFile(file, STARTER, { flag: 'wx' });
  const commands = (...lines: string[]) => indent(lines.map((line) => toned('cyan', `$ npx troupe ${line}`)));
  print([
    `Wrote ${file}.`,
    ...(findsTroupe(file) ? [] : ['Install troupe in this project first: the file imports it.']),
    '',
    'Run the team:',
    ...commands(`run ${/\s/.test(file) ? `"${file}"` : file} --watch`),
    '',
    'Then, in another terminal:',
    ...commands('publish article.wanted --text Otters', 'status'),
    '',
    'It keeps its state in .troupe, which belongs in .gitignore.',
  ]);
}

export function addInit(program: Command): void {
  program
    .command('init')
    .description('write a small working team to start from')
    .argument('[folder]', 'where to write it; nothing is overwritten', '.')
    .addHelpText('after', examples('troupe init', 'troupe init demo'))
    .action(init);
}
