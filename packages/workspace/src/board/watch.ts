import type { Cancel, Cause, HubAccess, WorkspaceSettings } from '@troupe/core';
import { isFinished, type TaskRecord } from '../rules/task.js';
import type { Crew } from './crew.js';
import type { Decisions } from './decisions.js';
import { Groups } from './groups.js';
import type { Notices } from './notices.js';
import type { Tasks } from './tasks.js';

const HOUR_MS = 3_600_000;

interface Parts {
  hub: HubAccess;
  tasks: Tasks;
  crew: Crew;
  decisions: Decisions;
  notices: Notices;
  settings: WorkspaceSettings;
}

/** The same for tasks that the same agents can take. */
const needOf = ({ role, subTeam }: TaskRecord): string => JSON.stringify([role, subTeam]);

/** Announces, once each, a task that is stuck, ready work that nobody can take, and a decision that is overdue. */
export class Watch {
  readonly #parts: Parts;
  readonly #alarms = new Map<string, Cancel>();
  /** The ready tasks that have not been announced as unclaimable, by their need. */
  readonly #ready = new Groups();
  /** Whether anyone meets a need, for as long as the team stays as it is. */
  readonly #met = new Map<string, boolean>();
  #halted = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.tasks.onChange((task, before) => {
      if (before) this.#ready.delete(needOf(before), before.id);
      this.#follow(task);
    });
  }

  begin(): void {
    const { tasks, decisions } = this.#parts;
    for (const id of tasks.index.unfinished) this.#follow(tasks.find(id));
    for (const id of decisions.open) this.decisionChanged(id);
    this.teamChanged(undefined);
  }

  halt(): void {
    this.#halted = true;
    for (const cancel of this.#alarms.values()) cancel();
  }

  decisionChanged(id: string): void {
    const { hub, decisions, notices, settings } = this.#parts;
    const { decision, seq } = decisions.find(id);
    const waits = decision.status === 'open' && !decision.overdue;
    this.#arm(`decision ${id}`, waits && decision.requestedAt + (settings.overdueAfterMs ?? 4 * HOUR_MS), () => {
      if (!decisions.open.has(id)) return;
      const cause = { seq, type: 'troupe.decision.requested', detached: true as const };
      hub.announce('troupe.decision.overdue', decisions.markOverdue(id), cause);
      notices.post(id, 'overdue');
    });
  }

  teamChanged(cause: Cause | undefined): void {
    this.#met.clear();
    this.lookForTakers(cause);
  }

  lookForTakers(cause: Cause | undefined): void {
    const { hub, tasks, crew } = this.#parts;
    for (const need of [...this.#ready.keys()]) {
      const [first] = this.#ready.of(need);
      const met = this.#met.get(need) ?? crew.anyoneFor(tasks.find(first as string));
      this.#met.set(need, met);
      for (const id of met ? [] : [...this.#ready.of(need)]) {
        const task = this.#mark(id, 'unclaimable');
        const who = `${task.role ? `with the role "${task.role}"` : 'that may work'}${task.subTeam ? ' in its sub-team' : ''}`;
        this.#ready.delete(need, id);
        hub.announce(
          'troupe.task.unclaimable',
          { ...tasks.view(task), reason: `No agent ${who} is in service.` },
          cause,
        );
      }
    }
  }

  #follow(task: TaskRecord): void {
    const { hub, tasks, settings } = this.#parts;
    const { id, status, since, stuckAfterMs = settings.stuckAfterMs ?? HOUR_MS } = task;
    if (status === 'ready' && !task.unclaimable) this.#ready.add(needOf(task), id);
    // One that waits is not itself what is stuck.
    const watched = !isFinished(task) && status !== 'waiting' && !task.stuck;
    this.#arm(`task ${id}`, watched && since + stuckAfterMs, () => {
      hub.announce('troupe.task.stuck', tasks.view(this.#mark(id, 'stuck')));
    });
  }

  #mark(id: string, what: 'stuck' | 'unclaimable'): TaskRecord {
    const { tasks } = this.#parts;
    const task = tasks.find(id);
    task[what] = true;
    tasks.table.set(id, task);
    return task;
  }

  #arm(key: string, due: number | false, ring: () => void): void {
    this.#alarms.get(key)?.();
    this.#alarms.delete(key);
    if (this.#halted || due === false || !Number.isFinite(due)) return;
    const cancel = this.#parts.hub.clock.alarm(due, () => {
      this.#alarms.delete(key);
      ring();
    });
    this.#alarms.set(key, cancel);
  }
}
