import {
  asTroupeError,
  type Caller,
  type Command,
  fromErrorData,
  type HubAccess,
  matchesAny,
  type Service,
  type Task,
  TroupeError,
} from '@troupe/core';
import type { Called, Told } from '../commands.js';
import { READY, type Traits } from '../spec.js';
import { Board } from './board.js';
import { Cancellations } from './cancellations.js';
import { Errands } from './errands.js';
import { Intake } from './intake.js';
import { Memory } from './memory.js';
import { Outcomes } from './outcomes.js';
import { Schedule } from './schedule.js';

type Commands = { [Name in keyof Told]: (data: Told[Name], caller: Caller) => void } & {
  [Name in keyof Called]: (data: Parameters<Called[Name]>[0], caller: Caller) => ReturnType<Called[Name]>;
};

/** Wires the service's parts together. Each uses only those that are made before it. */
function assemble(hub: HubAccess) {
  const stores = { errands: new Errands(hub), memory: new Memory(hub) };
  const base = { hub, ...stores, board: new Board(hub), cancellations: new Cancellations(hub) };
  const schedule = new Schedule(base);
  const outcomes = new Outcomes({ ...base, schedule });
  return { ...base, schedule, outcomes, intake: new Intake({ ...base, schedule, outcomes }) };
}

type Parts = ReturnType<typeof assemble>;

function commandsOf({ hub, errands, memory, board, schedule, outcomes, intake }: Parts): Commands {
  return {
    'remote.start'({ profile }, { name }) {
      const isNew = memory.meet(name, (schedule.traitsOf(name) as Traits).address.url);
      if (profile) memory.describe(name, profile);
      if (isNew && matchesAny(hub.agents.get(name)?.definition?.subscribes ?? [], READY)) board.offerReady(name);
      const [running] = errands.of(name, 'running');
      schedule.fill(name, running?.letter);
    },
    'remote.describe': (profile, { name }) => memory.describe(name, profile),
    'remote.hear': (heard, { name }) => intake.hear(name, heard),
    'remote.refuse'({ letter, error }, { name }) {
      const context = `The \`when\` or \`conversation\` of "${name}" failed`;
      hub.bury(name, letter, asTroupeError(fromErrorData(error), 'STEP_FAILED', context));
    },
    'remote.take'({ id }, { name }) {
      const errand = errands.running(name, id);
      if (errand?.unwanted) schedule.abandon(errand);
      else if (errand) return { purpose: errand.purpose, text: errand.text, delivery: errand.delivery };
      return undefined;
    },
    'remote.note'({ id, delivery }, { name }) {
      const errand = errands.running(name, id);
      if (!errand) return false;
      errands.save(errand, { delivery });
      memory.learnContext(errand);
      // A direct answer has no task to cancel, and settles the errand in a moment.
      const isAnswer = delivery.stage === 'sent';
      if (errand.unwanted && !isAnswer) schedule.abandon(errand);
      return !errand.unwanted;
    },
    'remote.stream'(text, { name }) {
      const errand = errands.running(name, text.id);
      if (errand) outcomes.stream(errand, text);
    },
    'remote.settle'({ id, outcome }, { name }) {
      const errand = errands.running(name, id);
      if (errand) outcomes.settle(errand, JSON.parse(outcome));
    },
  };
}

/** Ends all of an agent's errands, and returns those whose events have yet to be handled. */
function callOff({ errands, schedule, cancellations, board }: Parts, agent: string) {
  const all = errands.all(agent);
  for (const errand of all) {
    schedule.remove(errand);
    cancellations.cancel(errand);
    board.withdrawQuestion(errand);
  }
  return all.filter(({ unwanted, status, purpose }) => !unwanted && status !== 'held' && purpose !== 'task');
}

/** Takes up what was stored. Deadlines begin again, since nothing could be done while the team was down. */
function restore(parts: Parts, agent: string): void {
  const { hub, errands, schedule } = parts;
  const url = schedule.traitsOf(agent)?.address.url;
  const isUnknown = hub.agents.get(agent) && !hub.agents.get(agent)?.definition;
  for (const errand of errands.all(agent)) {
    const { address, delivery, letter, purpose, status } = errand;
    const isUnasked = purpose === 'ask' && status !== 'held' && !hub.asks.isOpen(letter.event.replyTo as string);
    if (isUnasked && (delivery?.stage ?? 'unsent') === 'unsent') schedule.abandon(errand);
    else if (isUnknown || (address?.url ?? url) === (url ?? null)) schedule.watch(errand);
    else {
      const why = `"${agent}" is no longer the remote agent that had taken this event, so its work was called off.`;
      schedule.abandon(errand);
      if (!errand.unwanted && (status !== 'held' || purpose === 'task')) {
        schedule.report(errand, new TroupeError('AGENT_UNAVAILABLE', why));
      }
    }
  }
}

/** Keeps the errands of a team's remote agents. It loads the SDK only when it has a task to cancel. */
export function remoteService(hub: HubAccess): Service {
  const parts = assemble(hub);
  const { errands, memory, schedule, outcomes, cancellations } = parts;
  function taskChanged({ id }: Task): void {
    const errand = errands.forTask(id);
    if (errand && !outcomes.owns(errand)) schedule.withdraw(errand);
  }
  return {
    commands: commandsOf(parts) as Record<string, Command>,
    listeners: {
      'troupe.agent.resumed': ({ agent }) => schedule.fill(agent),
      'troupe.task.assigned': taskChanged,
      'troupe.task.handed-off': taskChanged,
      'troupe.task.released': taskChanged,
      'troupe.task.cancelled': taskChanged,
      'troupe.task.done': taskChanged,
    },
    begin() {
      cancellations.begin();
      for (const agent of errands.agents) restore(parts, agent);
    },
    askFailed(replyTo) {
      const errand = errands.forAsk(replyTo);
      if (errand) schedule.withdraw(errand);
    },
    profile: (agent) => memory.profile(agent, schedule.traitsOf(agent)?.address.url),
    reset: (agent) => memory.startAfresh(agent),
    async leave(agent, why, retiring) {
      for (const { letter } of callOff(parts, agent)) hub.bury(agent, letter, why);
      if (!retiring) memory.forget(agent);
      await cancellations.tried(agent);
    },
    *busy(sleeps) {
      for (const agent of errands.agents) {
        const runs = errands.of(agent, 'running').size > 0 && hub.agents.get(agent)?.active;
        if (runs && !sleeps?.(agent)) yield `"${agent}" waits for its remote`;
      }
      for (const agent of cancellations.agents) if (!sleeps?.(agent)) yield `"${agent}" is cancelling a remote task`;
    },
    halt: () => schedule.halt(),
    draining: () => [...cancellations.agents].length > 0,
    close: async () => cancellations.close(),
  };
}
