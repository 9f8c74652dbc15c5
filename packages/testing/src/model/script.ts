import { messageOf, quote, TroupeError, unknownName } from '@troupe/core';
import type { ModelRequest } from './request.js';
import { type FullResponse, type ModelResponse, readResponse } from './response.js';

type Responder = (request: ModelRequest) => ModelResponse | Promise<ModelResponse>;

/** Steps that are used in order, or one function for every request. */
type Part = readonly (ModelResponse | Responder)[] | Responder;

/** What a scripted model answers: one part for all agents, or a part for each by name. */
export type Script = Part | Readonly<Record<string, Part>>;

/** It rejects when the script has no answer, with words for the author of the test. */
export type Player = (request: ModelRequest) => Promise<FullResponse>;

const DEFAULT_SUMMARY: FullResponse = { text: 'A summary of the conversation so far.' };
const EXAMPLE =
  "Write scriptedModel(['Hello.']), scriptedModel((request) => 'Hello.') or scriptedModel({ depth: […] }).";

const isPart = (value: unknown): value is Part => typeof value === 'function' || Array.isArray(value);

/** A request from no agent may also be a test's own, through the SDK. */
const asksForSummary = ({ agent, system }: ModelRequest): boolean => agent === undefined && /summary/i.test(system);

async function respond(responder: Responder, request: ModelRequest, title: string): Promise<FullResponse> {
  let response: ModelResponse;
  try {
    response = await responder(request);
  } catch (cause) {
    throw new TroupeError('MODEL_FAILED', `The ${title} threw: ${messageOf(cause)}`, { cause });
  }
  return readResponse(response, `What the ${title} returned`);
}

/** A call that failed is the usual reason for one request more than the script's author had in mind. */
function failuresIn({ results, tools }: ModelRequest): string {
  const failures = results.filter(({ failed }) => failed);
  const why = ({ name, text }: (typeof failures)[number]) =>
    tools.includes(name) ? text : `the agent's tools are ${tools.join(', ') || 'none'}`;
  return failures.map((failure) => ` Its call of ${quote(failure.name)} had failed: ${why(failure)}`).join('');
}

function playerOfPart(part: Part, title: string): Player {
  if (typeof part === 'function') return (request) => respond(part, request, title);
  const steps = part.map((step, index) =>
    typeof step === 'function' ? step : readResponse(step, `Step ${index + 1} of the ${title}`),
  );
  let requests = 0;
  return async (request) => {
    const step = steps[requests++];
    if (step) return typeof step === 'function' ? respond(step, request, title) : step;
    const from = request.agent === undefined ? '' : ` from ${quote(request.agent)}`;
    const has = `${steps.length} ${steps.length === 1 ? 'step' : 'steps'}`;
    throw new TroupeError(
      'MODEL_FAILED',
      `The ${title} has run out: it has ${has}, and this is request ${requests}${from}.${failuresIn(request)}`,
    );
  };
}

function playerByAgent(parts: Readonly<Record<string, Part>>): Player {
  if (typeof parts !== 'object' || parts === null || !Object.values(parts).every(isPart)) {
    throw new TroupeError('INVALID_OPTIONS', `${quote(parts)} is not a script. ${EXAMPLE}`);
  }
  const players = new Map(
    Object.entries(parts).map(([agent, part]) => [agent, playerOfPart(part, `script for ${quote(agent)}`)]),
  );
  return async (request) => {
    const { agent = '' } = request;
    const player = players.get(agent);
    if (!player) throw unknownName(agent, players.keys(), 'script for an agent');
    return player(request);
  };
}

export function playerOf(script: Script): Player {
  const player = isPart(script) ? playerOfPart(script, 'script') : playerByAgent(script);
  if (typeof script === 'function') return player;
  return async (request) => (asksForSummary(request) ? DEFAULT_SUMMARY : player(request));
}
