// The commands that make one read of a running team, and show it.
import type { Command } from 'commander';
import { dirOf } from '../arguments.js';
import { live } from '../control/reader.js';
import { examples } from '../help.js';
import { show } from '../show.js';
import { describeView, machinesView, psView, treeView } from '../views/agents.js';

export function addPs(program: Command): void {
  program
    .command('ps')
    .description('list the agents, and why any has failed')
    .option('--json', 'print what team.agents() returns')
    .addHelpText('after', examples('troupe ps', `troupe ps --json | jq '.[] | select(.status == "failed")'`))
    .action(async (_flags: unknown, command: Command) =>
      show(command, await live(dirOf(command))('/v1/agents'), psView),
    );
}

export function addMachines(program: Command): void {
  program
    .command('machines')
    .description('list the machines of a team on NATS')
    .option('--json', 'print them as JSON')
    .addHelpText('after', examples('troupe machines'))
    .action(async (_flags: unknown, command: Command) =>
      show(command, await live(dirOf(command))('/v1/machines'), machinesView),
    );
}

export function addTree(program: Command): void {
  program
    .command('tree')
    .description('show the supervision tree')
    .option('--json', 'print the tree as JSON')
    .addHelpText('after', examples('troupe tree'))
    .action(async (_flags: unknown, command: Command) =>
      show(command, await live(dirOf(command))('/v1/tree'), treeView),
    );
}

export function addDescribe(program: Command): void {
  program
    .command('describe')
    .description("show an agent's settings, state and timers")
    .argument('<agent>', "the agent's name")
    .option('--json', 'print all of it as JSON')
    .addHelpText('after', examples('troupe describe grader', 'troupe describe grader --json | jq .state'))
    .action(async (name: string, _flags: unknown, command: Command) => {
      show(command, await live(dirOf(command))('/v1/agent', { name }), describeView);
    });
}
