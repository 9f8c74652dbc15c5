import { selfOf, type Untyped } from '@troupe/core';
import { type AnyActorLogic, assign, enqueueActions, fromPromise, sendParent, setup } from 'xstate';
import { call, type Next, type Run } from '../commands.js';
import { useTool } from './use-tool.js';

export type Phase = 'thinking' | 'usingTools';

interface Context extends Run {
  /** How many tool calls have not ended. */
  running: number;
  held: number;
}

/** One run of a turn. Each tool call is an actor of its own, so its result is committed as soon as it has one. */
export const turnChart: AnyActorLogic = setup({
  types: {
    context: {} as Context,
    input: {} as Run,
    events: {} as { type: string } & Record<string, Untyped>,
  },
  actors: {
    advance: fromPromise<Next, Run>((args) => call(selfOf(args), 'claude.advance', args.input)),
    // The call is kept as JSON text, since the model may write what a snapshot cannot hold, such as the key `__proto__`.
    useTool: fromPromise<void, { run: Run; call: string }>((args) =>
      useTool(selfOf(args), args.input.run, JSON.parse(args.input.call), args.signal),
    ),
  },
  actions: {
    report: sendParent(({ context: { key, run } }, { phase }: { phase: Phase }) => ({
      type: 'troupe.phase',
      key,
      run,
      phase,
    })),
    reportEnd: sendParent(({ context: { run, held } }) => ({ type: 'troupe.over', run, held })),
    startTools: enqueueActions(({ context: { key, run }, event, enqueue }) => {
      const { calls }: Next = event.output;
      enqueue.assign({ running: calls.length });
      for (const [place, call] of calls.entries()) {
        enqueue.spawnChild('useTool', {
          id: `tool-${place}`,
          input: { run: { key, run }, call: JSON.stringify(call) },
        });
      }
    }),
    endTool: enqueueActions(({ context, event, enqueue }) => {
      enqueue.stopChild(event.actorId);
      enqueue.assign({ running: context.running - 1 });
    }),
  },
}).createMachine({
  id: 'turn',
  context: ({ input }) => ({ ...input, running: 0, held: 0 }),
  initial: 'thinking',
  states: {
    thinking: {
      invoke: {
        id: 'advance',
        src: 'advance',
        input: ({ context: { key, run } }) => ({ key, run }),
        onDone: [
          {
            guard: ({ event }) => event.output.calls.length > 0,
            target: 'usingTools',
            actions: ['startTools', { type: 'report', params: { phase: 'usingTools' } }],
          },
          { target: 'over', actions: assign({ held: ({ event }) => event.output.held }) },
        ],
      },
    },
    usingTools: {
      on: { 'xstate.done.actor.*': { actions: 'endTool' } },
      always: {
        guard: ({ context }) => context.running === 0,
        target: 'thinking',
        actions: { type: 'report', params: { phase: 'thinking' } },
      },
    },
    // It is not final: the type of that event would have the run's id, and XState caches each type that it sees for ever.
    over: { entry: 'reportEnd' },
  },
});
