import type { Panel } from './start.js';

/** Who may act, and when. */
export interface Floor {
  /** Puts something to the panel, and lets the agents react. */
  round(speak: () => Promise<unknown>): Promise<void>;
  /** Does something that needs one agent to be running. */
  withAgent<Result>(name: string, work: () => Promise<Result>): Promise<Result>;
}

/** Troupe as it comes: everyone acts at once. */
export const openFloor: Floor = {
  round: async (speak) => void (await speak()),
  withAgent: (_name, work) => work(),
};

const TURNS = ['depth', 'grader', 'coordinator'];

/** Keeps all the agents paused but one. The timekeeper has the floor between rounds, while the student speaks. */
export async function takeTurns(team: Panel): Promise<Floor> {
  let holder = 'timekeeper';
  const handTo = async (name: string): Promise<void> => {
    await team.idle();
    await team.pause(holder);
    holder = name;
    await team.resume(name);
  };
  for (const name of TURNS) await team.pause(name);
  return {
    async round(speak) {
      await speak();
      for (const name of [...TURNS, 'timekeeper']) await handTo(name);
    },
    async withAgent(name, work) {
      await handTo(name);
      const result = await work();
      await handTo('timekeeper');
      return result;
    },
  };
}
