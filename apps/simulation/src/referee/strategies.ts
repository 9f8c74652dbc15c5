import type { TroupeEvent } from '@troupe/core';
import type { Outcome } from '../outcome.js';
import type { Tree } from '../play/tree.js';
import type { Life } from './life.js';

/** Checks who restarts with a child that has ended. The hub announces a failure and its restarts in one breath. */
export class Strategies {
  readonly #outcome: Outcome;
  readonly #tree: Tree;
  readonly #lives: ReadonlyMap<string, Life>;
  /** The agent or supervisor whose end is being judged. */
  #ended: string | undefined;
  #killed: string | undefined;
  #restarted: string[] = [];

  constructor(outcome: Outcome, tree: Tree, lives: ReadonlyMap<string, Life>) {
    this.#outcome = outcome;
    this.#tree = tree;
    this.#lives = lives;
  }

  /** `steady` says whether an agent was in service from before this commit to after it. */
  see({ type, data }: TroupeEvent, steady: (life: Life) => boolean): void {
    if (type === 'troupe.agent.restarting' && !/^It was asked to|^A simulated outage/.test(data.reason)) {
      this.#restarted.push(data.agent);
      return;
    }
    this.conclude(steady);
    if (type === 'troupe.control') this.#killed = data.action === 'kill' ? data.target : undefined;
    else if (type === 'troupe.supervisor.gave-up') this.#ended = data.supervisor;
    else if (type === 'troupe.agent.done') this.#ended = data.agent;
    else if (type === 'troupe.agent.crashed') this.#ended = data.error.code === 'KILLED' ? this.#killed : data.agent;
    if (type === 'troupe.control' && this.#killed) this.#ended = this.#killed;
  }

  conclude(steady: (life: Life) => boolean): void {
    const [ended, restarted] = [this.#ended, this.#restarted];
    if (restarted.length === 0) return;
    this.#restarted = [];
    const scope = ended === undefined ? [] : this.#scopeOf(ended);
    for (const name of restarted) {
      if (!scope.includes(name))
        this.#outcome.fail('Supervision', `"${name}" restarts for "${ended}", and should not.`);
    }
    for (const name of scope) {
      const life = this.#lives.get(name) as Life;
      if (restarted.includes(name) || life.record.options.restart === 'temporary' || !steady(life)) continue;
      this.#outcome.fail('Supervision', `"${name}" should restart with "${ended}", and does not.`);
    }
  }

  #scopeOf(ended: string): string[] {
    const parent = this.#parentOf(ended);
    const siblings = this.#childrenOf(parent);
    const strategy = this.#tree.strategies.get(parent) ?? 'one-for-one';
    const from = strategy === 'one-for-all' ? 0 : siblings.indexOf(ended);
    return (strategy === 'one-for-one' ? [ended] : siblings.slice(from)).flatMap((node) => this.#agentsIn(node));
  }

  #parentOf(node: string): string {
    return this.#tree.places.get(node)?.parent ?? this.#lives.get(node)?.record.under ?? this.#tree.definition.name;
  }

  #childrenOf(parent: string): string[] {
    return [...new Set([...this.#tree.places.keys(), ...this.#lives.keys()])].filter(
      (node) => this.#parentOf(node) === parent,
    );
  }

  #agentsIn(node: string): string[] {
    if (this.#tree.strategies.has(node)) return this.#childrenOf(node).flatMap((child) => this.#agentsIn(child));
    return this.#lives.has(node) ? [node] : [];
  }
}
