// @ts-check
import { getEnvironmentData } from 'node:worker_threads';
import { defineAgent, defineTeam } from 'troupe';

/** Shared memory, which outlasts a thread. It holds the moment of the failure, and 0 until there has been one. */
export const FAILED_AT = 'bench.failed-at';

const phoenix = defineAgent(import.meta, {
  name: 'phoenix',
  state: { survived: 0 },
  on: {
    fail({ event, state, self }) {
      const now = process.hrtime.bigint();
      const cell = /** @type {BigInt64Array} */ (getEnvironmentData(FAILED_AT));
      const failedAt = Atomics.compareExchange(cell, 0, 0n, now);
      if (failedAt === 0n && event.data.by === 'exit') process.exit(1);
      if (failedAt === 0n) throw new Error('A planned failure.');
      self.reply({ ms: Number(now - failedAt) / 1e6, survived: state.survived + 1 });
      return { survived: state.survived + 1 };
    },
  },
});

export default defineTeam({ name: 'restart', children: [phoenix] });
