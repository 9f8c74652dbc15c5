import { defineAgent, type EventOf, publish, type WindowResult } from 'troupe';
import { assign, setup } from 'xstate';
import { type Data, events } from '../events.js';
import { QUESTIONS, TOPICS, type Topic, topicsAfter, WINDOW_MS } from '../lesson.js';
import { decide } from '../rules/decision.js';

interface Context {
  topic: Topic;
  probed: boolean;
  timeUp: boolean;
  /** The `seq` of the answer being weighed. Windows may overlap, and only this one's decides. */
  answer?: number;
  decision?: Data<'decision.made'>;
}

const types: { context?: Context; events?: EventOf<typeof events, 'troupe.window.closed'> } = {};

function decideFrom({ arrived, latest }: WindowResult, probed: boolean): Data<'decision.made'> {
  // A rating must be of this answer, so it comes from `arrived`. For the clock, the newest reading will do.
  const depth = events['observation.depth'].optional().parse(arrived.find(({ source }) => source === 'depth')?.data);
  const clock = events['observation.time'].optional().parse(latest.timekeeper?.data);
  return decide({ depth, clock, probed });
}

const logic = setup({ types }).createMachine({
  context: { topic: TOPICS[0], probed: false, timeUp: false },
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
          target: 'decided',
          actions: assign({ decision: ({ context, event }) => decideFrom(event.data, context.probed) }),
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
