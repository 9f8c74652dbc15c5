import { ask, defineAgent, type EventOf, publish, type WindowResult } from 'troupe';
import { assign, setup } from 'xstate';
import { type Data, events } from '../events.js';
import { MODEL_WINDOW_MS, QUESTIONS, TOPICS, type Topic, topicsAfter, WINDOW_MS } from '../lesson.js';
import { decide, type Situation } from '../rules/decision.js';

interface Context {
  topic: Topic;
  probed: boolean;
  timeUp: boolean;
  /** The `seq` of the answer being weighed. Windows may overlap, and only this one's decides. */
  answer?: number;
  /** Whether it asks Claude, and does not go by the rule. */
  judged: boolean;
  situation?: Situation & { answer: unknown };
  decision?: Data<'decision.made'>;
}

const JUDGE_TIMEOUT_MS = 20_000;

const types: {
  context?: Context;
  input?: { judged: boolean };
  events?: EventOf<typeof events, 'troupe.window.closed'>;
} = {};

function situationOf({ trigger, arrived, latest }: WindowResult, probed: boolean): Context['situation'] {
  // A rating must be of this answer, so it comes from `arrived`. For the clock, the newest reading will do.
  const depth = events['observation.depth'].optional().parse(arrived.find(({ source }) => source === 'depth')?.data);
  const clock = events['observation.time'].optional().parse(latest.timekeeper?.data);
  return { answer: trigger.data, depth, clock, probed };
}

const byRule = ({ situation, probed }: Context): Data<'decision.made'> => decide(situation ?? { probed });

const judge = ask<{ output: Data<'decision.made'> }>('judge', 'answer.weighed', {
  output: events['decision.made'],
  timeoutMs: JUDGE_TIMEOUT_MS,
});

const logic = setup({ types, actors: { judge } }).createMachine({
  context: ({ input }) => ({ topic: TOPICS[0], probed: false, timeUp: false, judged: input?.judged ?? false }),
  initial: 'waiting',
  on: { 'observation.time': { actions: assign({ timeUp: ({ event }) => event.data.secondsLeft === 0 }) } },
  states: {
    waiting: { on: { 'lesson.started': 'asking' } },
    asking: {
      always: [
        { guard: ({ context }) => context.timeUp, target: 'over.timeUp' },
        {
          target: 'listening',
          actions: publish('question.asked', ({ context: { topic, probed } }) => ({
            topic,
            text: probed ? QUESTIONS[topic].probe : QUESTIONS[topic].opening,
            probe: probed,
          })),
        },
      ],
    },
    listening: {
      always: { guard: ({ context }) => context.timeUp, target: 'over.timeUp' },
      on: {
        'answer.given': { target: 'collecting', actions: assign({ answer: ({ event }) => event.seq }) },
        'question.passed': 'movingOn',
        'student.left': 'over.studentLeft',
      },
    },
    collecting: {
      entry: publish('answer.heard'),
      on: {
        'troupe.window.closed': {
          guard: ({ context, event }) => event.data.trigger.seq === context.answer,
          target: 'weighing',
          actions: assign({ situation: ({ context, event }) => situationOf(event.data, context.probed) }),
        },
      },
    },
    weighing: {
      always: [
        // A topic gets one probe, whoever judges.
        { guard: ({ context }) => context.judged && !context.probed, target: 'askingClaude' },
        { target: 'decided', actions: assign({ decision: ({ context }) => byRule(context) }) },
      ],
    },
    askingClaude: {
      invoke: {
        src: 'judge',
        input: ({ context }) => context.situation,
        onDone: {
          target: 'decided',
          actions: assign(({ event }) => {
            const { action, reason } = event.output.output;
            return { decision: { action, reason: `Claude: ${reason}` } };
          }),
        },
        onError: {
          target: 'decided',
          actions: assign(({ context }) => {
            const { action, reason } = byRule(context);
            return { decision: { action, reason: `Claude gave no judgment, so by the rule: ${reason}` } };
          }),
        },
      },
    },
    decided: {
      entry: publish('decision.made', ({ context }) => context.decision),
      always: [
        { guard: ({ context }) => context.decision?.action === 'move-on', target: 'movingOn' },
        { target: 'asking', actions: assign({ probed: true }) },
      ],
    },
    movingOn: {
      always: [
        { guard: ({ context }) => topicsAfter(context.topic).length === 0, target: 'over.covered' },
        {
          target: 'asking',
          actions: assign(({ context }) => ({ topic: topicsAfter(context.topic)[0], probed: false })),
        },
      ],
    },
    over: {
      initial: 'covered',
      states: {
        covered: { entry: publish('lesson.ended', { reason: 'covered' }) },
        timeUp: { entry: publish('lesson.ended', { reason: 'time-up' }) },
        studentLeft: { entry: publish('lesson.ended', { reason: 'student-left' }) },
      },
    },
  },
});

const window = { opensOn: 'answer.given', collects: 'observation.*', expects: ['depth', 'grader'] };

/** Asks the questions. It opens a window on each answer, and decides from what came in time. */
export const coordinator = defineAgent(import.meta, {
  name: 'coordinator',
  events,
  window: { ...window, ms: WINDOW_MS },
  logic,
});

/** The same statechart for `--sequential`, where it waits for the others to have had their turns. */
export const patientCoordinator = defineAgent(import.meta, {
  name: 'patient-coordinator',
  events,
  window: { ...window, ms: 30_000, closeEarly: true },
  logic,
});

/** The same for `--model`, since few models answer within 800 ms. */
export const modelCoordinator = defineAgent(import.meta, {
  name: 'model-coordinator',
  events,
  window: { ...window, ms: MODEL_WINDOW_MS, closeEarly: true },
  logic,
});
