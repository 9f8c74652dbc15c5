import type { TreeInfo } from '@troupe/troupe/control-api';
import { type KeyboardEvent, useMemo, useState } from 'react';
import { counted, figure } from '../parts/format.js';
import { Pill, toneOf } from '../parts/pill.js';
import { keepFocus, rowAfterKey, rowsInSight, scrollToRow, useViewport } from '../parts/viewport.js';
import { go } from '../place.js';
import { type AgentNode, type Row, rowsOf } from './rows.js';

const ROW = 28;

function Cells({ node }: { node: TreeInfo }) {
  if (node.kind === 'supervisor') {
    return (
      <>
        <strong className="name">{node.name}</strong>
        <span className="quiet strategy">{node.strategy}</span>
      </>
    );
  }
  const { name, status, machine, thread, mailbox, restarts } = node;
  return (
    <>
      <span className={`dot ${toneOf(status)}`} />
      <span className="name">{name}</span>
      {status !== 'running' && <Pill of={status} />}
      {machine !== undefined && (
        <span className="cell machine" title={machine ?? undefined}>
          {machine ?? '–'}
        </span>
      )}
      <span className="cell">{thread ?? '–'}</span>
      <span className={mailbox ? 'cell some' : 'cell'}>
        {mailbox > 9999 ? `${Math.floor(mailbox / 1000)}k` : mailbox}
      </span>
      <span className={restarts ? 'cell some' : 'cell'}>{restarts}</span>
    </>
  );
}

const labelOf = (node: TreeInfo) =>
  node.kind === 'supervisor'
    ? `${node.name}, ${node.strategy} supervisor`
    : `${node.name}, ${node.status}${node.machine ? ` on ${node.machine}` : ''}, ${figure(node.mailbox)} in its mailbox, ${counted(node.restarts, 'restart')}`;

export function Tree({ root, agents, chosen }: { root: TreeInfo; agents: AgentNode[]; chosen?: string }) {
  const [search, setSearch] = useState('');
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const [cursor, setCursor] = useState(chosen);
  const viewport = useViewport();
  const rows = useMemo(() => rowsOf(root, folded, search), [root, folded, search]);
  const at = rows.findIndex(({ node }) => node.name === cursor);
  const { first, end } = rowsInSight(viewport, ROW);
  const unwell = agents.filter(({ status }) => status !== 'running').length;
  const spread = agents.some(({ machine }) => machine !== undefined);

  function fold({ node, open }: Row) {
    if (open === undefined) return;
    setFolded(new Set(open ? [...folded, node.name] : [...folded].filter((name) => name !== node.name)));
  }

  function choose(row: Row) {
    setCursor(row.node.name);
    if (row.node.kind === 'agent') go({ agent: row.node.name, view: 'agent' });
    else fold(row);
  }

  function onKeyDown(event: KeyboardEvent) {
    const row = rows[at];
    const next = rowAfterKey(event.key, at, rows.length);
    if (next !== undefined) {
      setCursor(rows[next]?.node.name);
      scrollToRow(viewport.ref.current, next, ROW);
    } else if (row && (event.key === 'Enter' || event.key === ' ')) choose(row);
    else if (row && event.key === (row.open ? 'ArrowLeft' : 'ArrowRight')) fold(row);
    else return;
    event.preventDefault();
  }

  function onSearchKey(event: KeyboardEvent) {
    if (event.key !== 'Enter' && event.key !== 'ArrowDown') return;
    const found = rows.find(({ node }) => node.kind === 'agent' && node.name === search.trim());
    const row = found ?? rows.find(({ node }) => node.kind === 'agent');
    if (!row) return;
    event.preventDefault();
    if (event.key === 'Enter') choose(row);
    else setCursor(row.node.name);
    viewport.ref.current?.focus();
  }

  return (
    <aside className={spread ? 'side spread' : 'side'}>
      <input
        id="search"
        type="search"
        aria-label="Find an agent"
        placeholder={`Find by name, status${spread ? ', machine' : ''} or role   /`}
        value={search}
        onChange={(event) => setSearch(event.target.value)}
        onKeyDown={onSearchKey}
      />
      <div className="tree-head" aria-hidden="true">
        <span className="name">Supervision</span>
        {spread && <span className="cell machine">machine</span>}
        <span className="cell">thread</span>
        <span className="cell">mail</span>
        <span className="cell">restarts</span>
      </div>
      <div
        ref={viewport.ref}
        className="tree"
        role="tree"
        aria-label="Supervision tree"
        aria-activedescendant={at >= first && at < end ? `row-${at}` : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onFocus={keepFocus}
      >
        <div style={{ height: rows.length * ROW }}>
          {rows.slice(first, end).map((row, offset) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the tree takes the keys for its rows.
            <div
              key={row.node.name}
              id={`row-${first + offset}`}
              className={first + offset === at ? 'row cursor' : 'row'}
              role="treeitem"
              tabIndex={-1}
              aria-label={labelOf(row.node)}
              aria-level={row.depth + 1}
              aria-expanded={row.open}
              aria-selected={row.node.name === chosen}
              title={row.node.name}
              style={{ top: (first + offset) * ROW, paddingLeft: 6 + row.depth * 12 }}
              onClick={({ target }) => ((target as Element).matches('.twisty') ? fold(row) : choose(row))}
            >
              {row.open !== undefined && <span className="twisty" />}
              <Cells node={row.node} />
            </div>
          ))}
        </div>
        {rows.length === 0 && <p className="quiet pad">No agent matches.</p>}
      </div>
      <footer className="quiet">
        {counted(agents.length, 'agent')}
        {unwell > 0 && `, ${figure(unwell)} not running`}
      </footer>
    </aside>
  );
}
