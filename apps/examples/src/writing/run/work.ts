import type { Decision } from 'troupe';
import { ARTICLE } from '../rules/draft.js';
import type { Writers } from './start.js';

const HOUR_MS = 3_600_000;
const MAX_REMINDERS = 2;

/** Resolves with the person's choice, or with nothing if they have not made one. */
export type Person = (decision: Decision) => Promise<string | undefined>;

export type Ending = { kind: 'written' } | { kind: 'waiting' } | { kind: 'stopped'; reason: string };

async function begin(team: Writers, topic: string): Promise<void> {
  const { objective } = await team.workspace.status();
  if (!objective) {
    await team.workspace.setObjective({
      goal: `Write an article on: ${topic}`,
      constraints: [
        "Use only the author's documents.",
        'Cite a passage in every paragraph.',
        'The author chooses the angle.',
      ],
      doneWhen: 'The editor has approved the article.',
    });
  }
  // The turns that an earlier run lost, to a wrong key say, get another try.
  for (const { id } of await team.deadLetters.list()) await team.deadLetters.retry(id);
  await team.send(
    'orchestrator',
    'message',
    { text: `Plan the article. Topic: ${topic}` },
    { idempotencyKey: 'begin' },
  );
}

/** Lets the team work, and takes its questions to the person, until the article is done or cannot go on. */
export async function work(team: Writers, topic: string, person: Person): Promise<Ending> {
  let trouble: string | undefined;
  team.subscribe('troupe.turn.ended', ({ data }) => {
    if (data.outcome !== 'done') trouble ??= data.reason;
  });
  team.subscribe('troupe.agent.failed', ({ data }) => {
    trouble ??= `The ${data.agent} failed: ${data.reason}`;
  });
  await begin(team, topic);

  for (let reminders = 0; ; ) {
    await team.idle({ timeoutMs: HOUR_MS });
    const { tasks, decisions } = await team.workspace.status();
    const article = tasks.find(({ id }) => id === ARTICLE);
    if (article?.status === 'done') return { kind: 'written' };
    if (article?.status === 'cancelled') return { kind: 'stopped', reason: 'The article was cancelled.' };
    if (trouble) return { kind: 'stopped', reason: trouble };

    const [decision] = decisions;
    if (decision) {
      const choice = await person(decision);
      if (choice === undefined) return { kind: 'waiting' };
      await team.workspace.decide(decision.id, { choice, by: decision.owner });
      continue;
    }
    const spent = (await team.usage()).budgets.find(({ budget, spent }) => spent.tokens >= (budget.tokens ?? Infinity));
    if (spent) {
      const reason = `The budget of ${spent.budget.tokens} tokens is spent. Give a larger --budget; work kept in a --dir goes on.`;
      return { kind: 'stopped', reason };
    }
    const [block] = tasks.flatMap(({ blockers }) => blockers.filter((blocker) => 'reason' in blocker));
    if (block) return { kind: 'stopped', reason: `The ${block.by} cannot go on: ${block.reason}` };
    if (reminders++ === MAX_REMINDERS) return { kind: 'stopped', reason: 'The team stopped with work left to do.' };
    await team.send('orchestrator', 'message', { text: 'The team is idle, and the article is not done.' });
  }
}
