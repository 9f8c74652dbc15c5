import type { Data } from '../events.js';

export type Response = { kind: 'answer'; text: string } | { kind: 'pass' } | { kind: 'leave' };

/** Whoever gives the report. The student is outside the team, and speaks to it through `team.publish`. */
export interface Student {
  /** Once `signal` is aborted, it resolves with `leave`. */
  respond(question: Data<'question.asked'>, signal: AbortSignal): Promise<Response>;
  /** Lets go of whatever it holds, and returns the user's answers that the lesson never reached. */
  finish(): string[];
}
