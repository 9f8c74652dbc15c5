import type { Reads } from '@troupe/troupe/control-api';
import { bold, dim, type Line, paragraphs, toned, wrap } from '../terminal/line.js';
import { headed } from '../terminal/table.js';
import { metersView } from './meters.js';
import { counted, dollars, grouped, joined, percent, type Setting } from './words.js';

type Usage = Reads['/v1/usage'];
export type BudgetState = Usage['budgets'][number];

export const holderOf = (state: BudgetState) => ('name' in state ? state.name : 'the team');

/** Each limit of a budget, with how much of it is used. */
export function limitsOf({ budget, spent }: BudgetState) {
  return (['tokens', 'turns', 'usd'] as const).flatMap((unit) => {
    const most = budget[unit];
    if (most === undefined) return [];
    const used = spent[unit];
    const amount =
      unit === 'usd' ? `${dollars(used)} of ${dollars(most)}` : `${grouped(used)} of ${grouped(most)} ${unit}`;
    return {
      unit,
      share: most === 0 ? 1 : used / most,
      text: joined([amount, budget.per && (budget.per === 'day' ? 'today' : `this ${budget.per}`)], ' '),
    };
  });
}

function modelsView({ team, agents, budgets }: Usage, width: number): Line[] {
  const figures = ({ turns, requests, input, output, cacheRead, cacheWrite, tokens, usd }: Usage['team']) => {
    const detail = [requests, input, output, cacheRead + cacheWrite].map((count) => (width < 80 ? '' : grouped(count)));
    return [grouped(turns), ...detail, grouped(tokens), dollars(usd)];
  };
  const rows = Object.entries(agents)
    .sort(([, one], [, other]) => other.tokens - one.tokens)
    .map(([name, usage]) => [name, ...figures(usage)]);
  const headings = ['AGENT', 'TURNS', 'REQUESTS', 'INPUT', 'OUTPUT', 'CACHED', 'TOKENS', 'COST'];
  const limits = budgets.flatMap((state) =>
    limitsOf(state).map(({ share, text }) => [
      holderOf(state),
      toned(share >= 1 ? 'red' : share >= 0.8 ? 'yellow' : undefined, percent(share)),
      text,
    ]),
  );
  const unpriced = `The cost leaves out ${counted(team.unpricedTokens, 'token')} of models with no price.`;
  return paragraphs(
    team.requests + team.turns === 0
      ? ['No model has been called.']
      : headed(headings, [...rows, ['total', ...figures(team)].map(bold)], width),
    team.unpricedTokens > 0 ? wrap('', dim(unpriced), width) : [],
    limits.length > 0 ? headed(['BUDGET', 'USED', 'SPENT'], limits, width) : [],
  );
}

/** Of a team that is not running, there are only the meters. */
export function usageView(
  { meters, ...models }: Partial<Usage> & { meters: Reads['/v1/meters'] },
  days: { since?: string; until?: string },
  { width }: Setting,
): Line[] {
  const stopped = dim('The team is not running, so the tokens and budgets of its own agents are not shown.');
  return paragraphs(
    models.team ? modelsView(models as Usage, width) : wrap('', stopped, width),
    metersView(meters, days, width),
  );
}
