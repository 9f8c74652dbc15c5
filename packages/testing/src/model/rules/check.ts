import { emptyContent, loneSurrogates, mislabelledImages, misplacedBlocks, trailingWhitespace } from './content.js';
import { outdatedToolSchemas, unsupportedOutput } from './schemas.js';
import { clashingSettings, tooManyCacheMarks } from './settings.js';
import { type Params, type Rule, readShape } from './shape.js';
import { changedThinking } from './thinking.js';
import { inputTokens } from './tokens.js';
import { badTools, repeatedCallIds, strayResults, unansweredCalls } from './tools.js';

const RULES: readonly Rule[] = [
  loneSurrogates,
  clashingSettings,
  badTools,
  outdatedToolSchemas,
  unsupportedOutput,
  emptyContent,
  misplacedBlocks,
  trailingWhitespace,
  mislabelledImages,
  repeatedCallIds,
  strayResults,
  unansweredCalls,
  tooManyCacheMarks,
  changedThinking,
];

/** A request that the API would take, and its size. */
export interface Accepted {
  params: Params;
  tokens: number;
}

export function check(body: unknown, contextTokens: number): Accepted | { refusal: string } {
  const read = readShape(body);
  if ('refusal' in read) return read;
  const { params } = read;
  for (const rule of RULES) for (const refusal of rule(params)) return { refusal };
  const tokens = inputTokens(params);
  if (tokens > contextTokens) return { refusal: `prompt is too long: ${tokens} tokens > ${contextTokens} maximum` };
  return { params, tokens };
}
