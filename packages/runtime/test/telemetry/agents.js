import { defineAgent, publish, selfOf } from 'troupe';
import { fromPromise, setup } from 'xstate';

export const front = defineAgent(import.meta, {
  name: 'front',
  on: {
    async order({ event, self }) {
      const { price } = await self.ask('pricer', 'price', event.data);
      self.publish('order.priced', { price });
      self.reply({ price });
    },
  },
});

export const pricer = defineAgent(import.meta, {
  name: 'pricer',
  on: { price: ({ self }) => self.reply({ price: 42 }) },
});

export const shipper = defineAgent(import.meta, {
  name: 'shipper',
  logic: setup({
    actors: {
      book: fromPromise(async (args) => {
        const self = selfOf(args);
        self.log.info({ headers: await self.traceHeaders() }, 'booking');
        if (args.input.price === 0) throw new RangeError('Nothing to ship.');
        await self.ask('pricer', 'price');
      }),
    },
  }).createMachine({
    initial: 'idle',
    states: {
      idle: { on: { 'order.priced': 'booking' } },
      booking: {
        invoke: {
          src: 'book',
          input: ({ event }) => event.data,
          onDone: { target: 'idle', actions: publish('order.shipped', () => ({})) },
          onError: 'idle',
        },
      },
    },
  }),
});

export const judge = defineAgent(import.meta, {
  name: 'judge',
  window: { opensOn: 'question', collects: 'opinion', ms: 5 },
  on: { 'troupe.window.closed': () => {}, 'troupe.task.ready': () => {} },
});
