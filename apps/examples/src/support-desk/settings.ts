import { dirname, join, resolve } from 'node:path';

const { env, argv } = process;

/** All that the desk takes from its environment, apart from the API's key, which Troupe reads. */
export const settings = {
  host: env.DESK_HOST ?? '127.0.0.1',
  port: Number(env.PORT ?? 3000),
  /** The folder of the journal and of both databases. */
  data: resolve(env.DESK_DATA ?? '.troupe/desk'),
  /** A path and not an import, so that a bundler leaves the agents out of the service. */
  team: env.DESK_TEAM ?? join(dirname(argv[1] ?? ''), 'team.ts'),
  /** Whether Claude answers, or the script. */
  live: env.DESK_LIVE === '1',
  /** Who may log in, as `name:password,name:password`. */
  staff: env.DESK_STAFF,
};
