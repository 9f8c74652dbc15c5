import type { Command } from 'commander';
import type { AgentInfo } from 'troupe';
import { dirOf } from '../arguments.js';
import { callTeam } from '../control/client.js';
import { examples } from '../help.js';
import { print, printJson } from '../terminal/output.js';
import { shorten, table } from '../terminal/table.js';

type TreeNode = { children: TreeNode[] } & (
  | ({ kind: 'agent' } & AgentInfo)
  | { kind: 'supervisor'; name: string; strategy: string }
);

function cellsOf(node: TreeNode): string[] {
  if (node.kind === 'supervisor') return [node.strategy];
  const { status, thread, restarts, mailbox, reason } = node;
  const details = [
    thread !== null && `thread ${thread}`,
    restarts > 0 && `restarts ${restarts}`,
    mailbox > 0 && `mailbox ${mailbox}`,
    reason && shorten(reason),
  ];
  return [status, details.filter(Boolean).join(', ')];
}

function* rowsOf(node: TreeNode, branch = '', trunk = ''): Generator<string[]> {
  yield [branch + node.name, ...cellsOf(node)];
  for (const [index, child] of node.children.entries()) {
    const last = index === node.children.length - 1;
    yield* rowsOf(child, trunk + (last ? '└─ ' : '├─ '), trunk + (last ? '   ' : '│  '));
  }
}

export function addTree(program: Command): void {
  program
    .command('tree')
    .description('show the supervision tree')
    .option('--json', 'print the tree as JSON')
    .addHelpText('after', examples('troupe tree', 'troupe tree --json'))
    .action(async ({ json }: { json?: true }, command: Command) => {
      const root = await callTeam<TreeNode>(dirOf(command), '/v1/tree');
      if (json) printJson(root);
      else print(table([...rowsOf(root)]));
    });
}
