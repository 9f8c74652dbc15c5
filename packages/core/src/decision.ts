import type { Untyped } from './event.js';

/** A question that one named person answers. No agent or timeout can. */
export interface Decision {
  id: string;
  question: string;
  /** What may be chosen. Without them, any text may. */
  options?: readonly string[];
  /** The person who decides. */
  owner: string;
  /** Whatever helps the person. For a tool's approval: `{ tool, input, conversation }`. */
  details?: Untyped;
  /** An agent, or `outside`. */
  requestedBy: string;
  requestedAt: number;
  /** It is `withdrawn` when the answer is no longer wanted. */
  status: 'open' | 'made' | 'withdrawn';
  choice?: string;
  by?: string;
  note?: string;
  closedAt?: number;
}
