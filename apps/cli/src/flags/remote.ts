// What `invite` takes with a URL. No token is on the command line, where other users could read it.
import type { Command } from 'commander';
import type { RemoteOptions } from 'troupe';
import { list, wait } from '../arguments.js';

export interface RemoteFlags {
  secret?: string;
  header?: string;
  subscribes?: string[];
  publishes?: string[];
  instructions?: string;
  allowOrigin?: string[];
  taskTimeout?: number;
}

export const withRemoteFlags = (command: Command): Command =>
  command
    .option('--secret <name>', "for a URL: the team's secret, or else the variable here, that holds its token")
    .option('--header <name>', 'for a URL: send the token in this header, and not as a bearer token')
    .option('--subscribes <patterns>', 'for a URL: the events that it is sent', list)
    .option('--publishes <types>', 'for a URL: the events that its answers may become', list)
    .option('--instructions <text>', 'for a URL: what is put before each event and task')
    .option('--allow-origin <urls>', 'for a URL: other origins to which its card may point', list)
    .option('--task-timeout <time>', 'for a URL: how long it may take over a task (default: 10m)', wait('1ms'));

export function remoteIn(flags: RemoteFlags): RemoteOptions | undefined {
  const { secret, header, subscribes, publishes, instructions, allowOrigin, taskTimeout } = flags;
  // The team may have been started before there was a token.
  const token = (secret && process.env[secret]) || undefined;
  const remote = { secret, token, header, subscribes, publishes, instructions };
  const all = { ...remote, allowOrigins: allowOrigin, timeoutMs: taskTimeout };
  return Object.values(all).some((value) => value !== undefined) ? all : undefined;
}

export const secretNote = ({ secret }: RemoteFlags): string[] =>
  secret === undefined ? [] : [`Its token is not stored, so have ${secret} set whenever the team starts.`];
