// What the team keeps on its board, and under which names.
import type { Self } from 'troupe';
import type { Gathered } from './logs/gather.js';
import type { Timeline } from './rules/timeline.js';

type Board = Self['workspace'];

/** The first artifact: what is investigated, and who decides. */
export interface Case extends Gathered {
  owner: string;
  analysts: number;
}

export const CASE = 'case';
/** The artifact, and the task that writes its first version. */
export const TIMELINE = 'timeline';
export const MAX_HYPOTHESES = 5;
export const MAX_ROUNDS = 3;

export const hypothesisId = (rank: number): string => `hypothesis-${rank}`;
/** A task, the decision that holds it, and the artifact that it writes. */
export const remediationId = (rank: number): string => `remediation-${rank}`;
export const rankOf = (id: string): number => Number(id.split('-').at(-1));

async function read<Content>(board: Board, name: string): Promise<{ content: Content; version: number }> {
  const artifact = await board.readArtifact(name);
  if (!artifact) throw new Error(`The board has no "${name}" yet.`);
  return artifact;
}

export const readCase = async (board: Board): Promise<Case> => (await read<Case>(board, CASE)).content;
export const readTimeline = (board: Board) => read<Timeline>(board, TIMELINE);

/** The incident that a task is about, and the logs. */
export async function readIncident(board: Board, task: string) {
  const incident = (await readTimeline(board)).content.incidents.find(({ rank }) => rank === rankOf(task));
  if (!incident) throw new Error(`The timeline has no incident for "${task}".`);
  return { incident, files: (await readCase(board)).files };
}
