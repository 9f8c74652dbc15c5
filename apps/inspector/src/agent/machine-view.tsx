import type { AgentDetail, Chart } from '@troupe/troupe/control-api';
import { useState } from 'react';
import { useReadOnce } from '../api/use-read.js';
import { Statechart } from '../chart/statechart.js';
import { useWatch } from '../chart/use-watch.js';
import { Facts } from '../parts/facts.js';
import { duration, timeOfDay } from '../parts/format.js';
import { Json } from '../parts/json.js';
import { Pending, Stale } from '../parts/notices.js';

/** The machine and all that it can invoke or spawn, by the way to each. */
const machinesOf = (chart: Chart, path = ''): [string, Chart][] => [
  [path, chart],
  ...Object.entries(chart.children).flatMap(([name, child]) => machinesOf(child, path ? `${path} › ${name}` : name)),
];

function Details({ detail }: { detail: AgentDetail }) {
  const { subscribes, options, role, supervisor, definition, timers, asks, input } = detail;
  const window = definition?.window;
  return (
    <>
      <h3>Details</h3>
      <Facts
        of={{
          Supervisor: supervisor,
          Restart: options.restart,
          Role: role,
          Subscribes: subscribes.join('\n'),
          Window: window && `${duration(window.ms)} from ${window.opensOn}`,
          Timers: timers.map(({ type, due }) => `${type} at ${timeOfDay(due)}`).join('\n'),
          Asks: asks.map(({ from, to, type }) => `${type}: ${from} → ${to}`).join('\n'),
        }}
      />
      {input !== undefined && input !== null && (
        <>
          <h3>Input</h3>
          <Json value={input} />
        </>
      )}
    </>
  );
}

export function MachineView({ detail }: { detail: AgentDetail }) {
  const { name, definition, restarts } = detail;
  const machine = useReadOnce('/v1/statechart', { name }, restarts);
  const { data: watched, error } = useWatch(name);
  const [path, setPath] = useState('');
  const machines = machine.data ? machinesOf(machine.data) : [];
  const chart = new Map(machines).get(path) ?? machine.data;
  const states = machine.data?.states ?? [];
  const parents = new Set(states.map(({ parent }) => parent));
  const leaves = states.filter(({ id, parent }) => parent && !parents.has(id) && watched?.active.includes(id));
  return (
    <div className="split">
      <div className="stage">
        {chart ? (
          <Statechart key={path} chart={chart} name={path || name} watched={path ? undefined : watched} />
        ) : (
          <Pending error={machine.error} />
        )}
        {machines.length > 1 && (
          <select
            className="corner"
            aria-label="Machine"
            value={path}
            onChange={(event) => setPath(event.target.value)}
          >
            {machines.map(([each]) => (
              <option key={each} value={each}>
                {each ? `${each} (not live)` : name}
              </option>
            ))}
          </select>
        )}
      </div>
      <section className="panel" aria-label="Context">
        <Stale error={error} />
        {leaves.length > 0 && (
          <>
            <h3>Now in</h3>
            <p className="mono now">{leaves.map(({ key }) => key).join(', ')}</p>
          </>
        )}
        <h3>{definition?.kind === 'handlers' ? 'State' : 'Context'}</h3>
        <Json value={watched ? watched.state : detail.state} />
        <Details detail={detail} />
      </section>
    </div>
  );
}
