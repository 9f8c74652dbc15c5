import type { Limits, Policy } from '@troupe/core';
import type { Journal } from '@troupe/journal';
import type { Log } from '../log.js';
import { Answers } from './answers.js';
import { Asks } from './asks.js';
import { Calls } from './calls.js';
import { DeadLetters } from './dead-letters.js';
import { Gate } from './gate.js';
import { Ledger } from './ledger.js';
import { CatchUp } from './mail/catch-up.js';
import { Router } from './mail/router.js';
import { Subscribers } from './mail/subscribers.js';
import { Mark } from './mark.js';
import { Post } from './post.js';
import { Reports } from './reports.js';
import { settleLoss } from './threads/blame.js';
import { Hosts } from './threads/hosts.js';
import { Starts } from './threads/starts.js';
import { Timers } from './timers.js';
import { Launcher } from './tree/launcher.js';
import { Membership } from './tree/membership.js';
import { Operations } from './tree/operations.js';
import { Roster } from './tree/roster.js';
import { Spawns } from './tree/spawns.js';
import { Stops } from './tree/stops.js';
import { Strikes } from './tree/strikes.js';
import { Supervision } from './tree/supervision.js';
import { Windows } from './windows.js';

export interface HubSettings {
  team: string;
  policy: Policy;
  journal: Journal;
  head: number;
  limits: Limits;
  threads: number;
  blockedAfterMs: number;
  log: Log;
  /** Called with an error that the team cannot go on from. */
  fatal(error: unknown): void;
}

export type Hub = ReturnType<typeof assembleHub>;

/** Wires the hub's parts together. Each uses only those that are made before it, apart from the hosts' way back in. */
export function assembleHub({ team, policy, journal, head, limits, log: output, fatal, ...threads }: HubSettings) {
  const log = output.logger;
  const background = (work: Promise<unknown>): void => void work.catch(fatal);

  const ledger = new Ledger(journal, head);
  const gate = new Gate(ledger);
  const router = new Router();
  const catchUp = new CatchUp(journal, router, fatal);
  const roster = new Roster(ledger, team, policy);
  const asks = new Asks();
  const answers = new Answers(ledger);
  const deadLetters = new DeadLetters(gate, asks, log);
  const timers = new Timers(ledger, deadLetters);
  const windows = new Windows(ledger, gate);
  const post = new Post({ gate, roster, asks, deadLetters, limits });
  const subscribers = new Subscribers({ ledger, router, catchUp, log });
  const mark = new Mark({ ledger, router, roster, windows });
  const events = { journal, ledger, gate, router, catchUp, post, deadLetters, subscribers, mark };
  const base = { ...events, roster, asks, answers, timers, windows, limits, log, background };

  const hosts: Hosts = new Hosts({ ...threads, team, limits, logLevel: log.level }, router, {
    reports: (link, message) => reports.receive(link, message),
    lost: (link, loss) => background(settleLoss({ ...running, supervision }, link, loss)),
    log: output.write,
  });
  const starts = new Starts(hosts, catchUp);
  const membership = new Membership({ ...base, hosts, starts });
  const running = { ...base, hosts, starts, membership, launcher: new Launcher(starts, membership) };

  const tree = { ...running, spawns: new Spawns(running), stops: new Stops(running), strikes: new Strikes(running) };
  const supervision: Supervision = new Supervision(tree);
  const calls = new Calls(tree);
  const reports: Reports = new Reports({ ...tree, supervision, calls });

  ledger.plug(windows);
  ledger.plug(router);
  ledger.plug({ failed: fatal });
  return { ...tree, calls, operations: new Operations({ ...tree, supervision }) };
}
