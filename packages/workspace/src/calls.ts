import type { Decision } from '@troupe/core';

/** A team's shared board. */
export interface Workspace {
  /** Puts a question to a person, and resolves once that is on the record. `troupe.decision.made` has the answer. */
  requestDecision(request: Pick<Decision, 'id' | 'question' | 'options' | 'owner' | 'details'>): Promise<Decision>;
  /** Answers a decision. `by` must be its owner, and the first answer stands. */
  decide(id: string, answer: { choice: string; by: string; note?: string }): Promise<Decision>;
  /** The oldest first. */
  decisions(filter?: { status?: Decision['status']; owner?: string }): Promise<Decision[]>;
}
