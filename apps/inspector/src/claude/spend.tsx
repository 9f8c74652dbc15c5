import type { Reads } from '@troupe/troupe/control-api';
import { useRead } from '../api/use-read.js';
import { Facts } from '../parts/facts.js';
import { dollars, figure } from '../parts/format.js';
import { Pending } from '../parts/notices.js';

const PERIODS = { hour: 'this hour', day: 'today', month: 'this month' };

function Meters({ of: { scope, budget, spent } }: { of: Reads['/v1/usage']['budgets'][number] }) {
  return (['tokens', 'turns', 'usd'] as const).map((unit) => {
    const limit = budget[unit];
    if (limit === undefined) return null;
    const amounts =
      unit === 'usd'
        ? `${dollars(spent.usd)} of ${dollars(limit)}`
        : `${figure(spent[unit])} of ${figure(limit)} ${unit}`;
    return (
      <label key={unit} className="meter">
        <span>
          The {scope}: {amounts} {budget.per && PERIODS[budget.per]}
        </span>
        <progress max={limit || 1} value={limit ? spent[unit] : 1} />
      </label>
    );
  });
}

export function Spend({ name }: { name: string }) {
  const { data, error } = useRead('/v1/usage', {}, 2000);
  if (!data) return <Pending error={error} />;
  const used = Object.hasOwn(data.agents, name) ? data.agents[name] : undefined;
  const budgets = data.budgets.filter(
    (each) => each.scope === 'team' || (each.scope === 'agent' && each.name === name),
  );
  return (
    <>
      <h3>Spend</h3>
      <p className="big">
        {dollars(used?.usd ?? 0)} <span className="quiet">of the team’s {dollars(data.team.usd)}</span>
      </p>
      {used && (
        <Facts
          of={{
            Turns: figure(used.turns),
            Requests: figure(used.requests),
            Input: `${figure(used.input)} tokens`,
            Output: `${figure(used.output)} tokens`,
            Cache: `${figure(used.cacheRead)} read, ${figure(used.cacheWrite)} written`,
            Unpriced: used.unpricedTokens > 0 && `${figure(used.unpricedTokens)} tokens, not in the dollars`,
          }}
        />
      )}
      {budgets.length > 0 && <h3>Budgets</h3>}
      {budgets.map((each) => (
        <Meters key={each.scope} of={each} />
      ))}
    </>
  );
}
