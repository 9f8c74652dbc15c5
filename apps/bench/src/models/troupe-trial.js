// @ts-check
// JavaScript, so that the memory measured holds no TypeScript loader.
import { deepStrictEqual, ok } from 'node:assert';
import { startTeam } from 'troupe';
import definition, { AGENTS } from './team.js';

const [dir, baseURL, apiKey] = process.argv.slice(2);
ok(dir && baseURL && apiKey, "Give an empty folder for the journal, and a scripted model's URL and key.");

const team = await startTeam(definition, { dir, anthropic: { baseURL, apiKey, concurrency: AGENTS } });

/** @returns {Promise<number>} The ms from one event until every agent's turn for it is committed. */
async function round() {
  /** @type {Map<string, string | undefined>} */
  const said = new Map();
  const began = performance.now();
  await new Promise((resolve, reject) => {
    const stop = team.subscribe('troupe.turn.ended', ({ data }) => {
      if (said.set(data.agent, data.text ?? data.reason).size === AGENTS) resolve(stop());
    });
    team.publish('answer.given', { text: 'Meg is stubborn.' }).catch(reject);
  });
  const ms = performance.now() - began;
  for (const [agent, text] of said) deepStrictEqual(text, `Noted by ${agent}.`);
  await team.idle();
  return ms;
}

try {
  const first = await round();
  const second = await round();
  deepStrictEqual((await team.usage()).team.requests, 2 * AGENTS);
  console.log(JSON.stringify({ first, second, megabytes: (process.resourceUsage().maxRSS * 1024) / 1e6 }));
} finally {
  await team.close();
}
