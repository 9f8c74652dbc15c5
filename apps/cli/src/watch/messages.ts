// What passes between `run --watch` and the process in which it runs a team.
import type { Address } from '../control/address.js';
import type { ExitCode } from '../failure.js';
import type { Served } from '../run/serve.js';
import type { RunFlags } from '../run/start-up.js';

export type Order = { kind: 'start'; dir: string; flags: RunFlags } | { kind: 'close' };

export type Report =
  | { kind: 'imported'; files: string[] }
  | { kind: 'loaded' }
  | { kind: 'running'; name: string; address: Address; served?: Served }
  | { kind: 'failed'; exitCode: ExitCode; message: string; hint: string | undefined };
