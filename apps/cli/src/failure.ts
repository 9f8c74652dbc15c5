import type { ErrorCode } from 'troupe';

/** Scripts depend on these, so a number never changes its meaning. */
export const EXIT = {
  ok: 0,
  failed: 1,
  usage: 2,
  noTeam: 3,
  unknownAgent: 4,
  timeout: 5,
  notStarted: 6,
  differs: 7,
  auditBroken: 8,
  denied: 9,
} as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** Ends a command with one line that says what happened, and perhaps a second that says where or what to do. */
export class Failure extends Error {
  readonly exitCode: ExitCode;
  readonly hint: string | undefined;
  /** Present if it was the team that refused. */
  code?: ErrorCode;

  constructor(exitCode: ExitCode, message: string, hint?: string) {
    super(message);
    this.exitCode = exitCode;
    this.hint = hint;
  }
}
