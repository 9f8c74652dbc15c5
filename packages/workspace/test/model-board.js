const isOver = ({ stage }) => stage === 'done' || stage === 'cancelled';

/** The board as its manual tells it, with no indexes. Each call changes it and returns true, or returns false. */
export class ModelBoard {
  tasks = new Map();
  decisions = new Map();
  versions = new Map();

  statusOf({ id, stage, dependsOn, blockedBy, owner }) {
    if (isOver({ stage })) return stage;
    const stages = dependsOn.map((other) => this.tasks.get(other).stage);
    if (blockedBy || stages.includes('cancelled') || this.#holdsOf(id).length > 0) return 'blocked';
    if (stage === 'review') return 'review';
    if (stages.some((other) => other !== 'done')) return 'waiting';
    return owner ? 'claimed' : 'ready';
  }

  addTask(_by, { id, dependsOn, review }) {
    if (this.tasks.has(id) || !this.#mayDepend(id, dependsOn)) return false;
    this.tasks.set(id, { id, stage: 'open', dependsOn, review, workers: [], rejections: 0 });
    return true;
  }

  revisePlan(_by, { change: [change] = [], cancel: [id] = [] }) {
    const task = this.tasks.get(change?.id ?? id);
    if (change) return this.#update(task, task?.stage === 'open' && this.#mayDepend(task.id, change.dependsOn), change);
    if (!task || isOver(task)) return false;
    for (const decision of this.#holdsOf(id)) if (decision.escalated) decision.open = false;
    return this.#update(task, true, { stage: 'cancelled' });
  }

  claim(by, id) {
    return this.#is(id, 'ready') && this.#give(id, by);
  }

  assign(_by, id, { to }) {
    return this.tasks.get(id)?.owner !== to && this.#give(id, to);
  }

  handOff(by, id, options) {
    return this.tasks.get(id)?.owner === by && this.assign(by, id, options);
  }

  release(_by, id) {
    return this.tasks.get(id)?.owner !== undefined && this.#give(id, undefined);
  }

  block(by, id) {
    const task = this.tasks.get(id);
    return this.#update(task, task?.stage === 'open', { blockedBy: by });
  }

  unblock(_by, id) {
    const task = this.tasks.get(id);
    return this.#update(task, task?.stage === 'open' && task.blockedBy, { blockedBy: undefined });
  }

  complete(by, id) {
    const task = this.tasks.get(id);
    return this.#update(task, this.#is(id, 'claimed') && task.owner === by, {
      stage: task?.review ? 'review' : 'done',
    });
  }

  review(by, id, { verdict }) {
    const task = this.tasks.get(id);
    if (!this.#is(id, 'review') || task.workers.includes(by)) return false;
    task.stage = verdict === 'approve' ? 'done' : 'open';
    if (verdict === 'reject' && ++task.rejections === task.review.maxRounds) {
      this.decisions.set(`escalation-${this.decisions.size + 1}`, { holds: [id], open: true, escalated: task });
    }
    return true;
  }

  requestDecision(_by, { id, holds }) {
    if (this.decisions.has(id) || holds.some((held) => !this.tasks.has(held) || isOver(this.tasks.get(held))))
      return false;
    this.decisions.set(id, { holds, open: true });
    return true;
  }

  decide(_by, id, { choice }) {
    const decision = this.decisions.get(id);
    if (!decision?.open) return false;
    const stage = { accept: 'done', retry: 'open', cancel: 'cancelled' }[choice];
    this.#update(decision.escalated, decision.escalated, { stage, rejections: 0 });
    return this.#update(decision, true, { open: false });
  }

  writeArtifact(_by, { name, version }) {
    if (version !== (this.versions.get(name) ?? 0)) return false;
    this.versions.set(name, version + 1);
    return true;
  }

  #is(id, status) {
    return this.tasks.has(id) && this.statusOf(this.tasks.get(id)) === status;
  }

  #holdsOf(id) {
    return [...this.decisions.values()].filter(({ open, holds }) => open && holds.includes(id));
  }

  #mayDepend(id, dependsOn) {
    const leadsBack = (other) =>
      other === id || (!isOver(this.tasks.get(other)) && this.tasks.get(other).dependsOn.some(leadsBack));
    return dependsOn.every((other) => this.tasks.has(other) && !this.#is(other, 'cancelled') && !leadsBack(other));
  }

  #give(id, owner) {
    const task = this.tasks.get(id);
    if (task?.stage !== 'open') return false;
    const blockedBy = task.blockedBy === task.owner ? undefined : task.blockedBy;
    return this.#update(task, true, { owner, blockedBy, workers: [...task.workers, owner] });
  }

  #update(subject, allowed, changes) {
    if (allowed) Object.assign(subject, changes);
    return Boolean(allowed);
  }
}
