import type { Command } from 'commander';
import { list } from '../arguments.js';
import { examples } from '../help.js';

const ABOUT = `
All that the team imports goes into the one file, but for troupe and xstate.
None of its code is run, and types are not checked.`;

export function addBuild(program: Command): void {
  program
    .command('build')
    .description('write a team and its agents as one module')
    .argument('<file>', 'a JavaScript or TypeScript module whose default export is a team')
    .requiredOption('-o, --out <path>', 'the .mjs file to write, for startTeam or "troupe run"')
    .option('--external <packages>', 'leave these to be imported from node_modules, as a native addon must be', list)
    .addHelpText('after', ABOUT)
    .addHelpText(
      'after',
      examples('troupe build src/team.ts --out dist/team.mjs', 'troupe build team.ts -o team.mjs --external sharp'),
    )
    .action(async (file: string, { out, external = [] }: { out: string; external?: string[] }) => {
      const { buildTeam } = await import('../build/build-team.js');
      await buildTeam(file, out, external);
    });
}
