import { useEffect, useMemo, useState } from 'react';
import { AgentView } from './agent/agent-view.js';
import { ConnectionContext, useConnection, VisitContext } from './api/connection.js';
import { useRead } from './api/use-read.js';
import { DecisionsBanner, Disconnected, HealthBanner } from './banners.js';
import { BoardView } from './board/board-view.js';
import { DeadLetters } from './dead-letters.js';
import { Header } from './header.js';
import { Boundary } from './parts/boundary.js';
import { Empty, Pending, Stale } from './parts/notices.js';
import { go, usePlace, VIEWS, type View } from './place.js';
import { SendDialog } from './send-dialog.js';
import { TimelineView } from './timeline/timeline-view.js';
import { agentsOf } from './tree/rows.js';
import { Tree } from './tree/tree.js';

function useShortcuts() {
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const typing = (event.target as Element).closest('input, textarea, select, dialog');
      if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
      const view = (Object.keys(VIEWS) as View[])[Number(event.key) - 1];
      if (view) go({ view });
      else if (event.key === '/') document.getElementById('search')?.focus();
      else return;
      event.preventDefault();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
}

function Team({ onSend }: { onSend(to: string): void }) {
  const place = usePlace();
  const tree = useRead('/v1/tree');
  const agents = useMemo(() => (tree.data ? agentsOf(tree.data) : []), [tree.data]);
  const name = place.agent ?? agents[0]?.name;
  const agent = agents.find((each) => each.name === name);
  if (!tree.data) return <Pending error={tree.error} />;
  const { view } = place;
  return (
    <>
      <Tree root={tree.data} agents={agents} chosen={name} />
      <main>
        <Stale error={tree.error} />
        <Boundary key={view === 'agent' ? `agent ${name}` : view}>
          {view === 'agent' && agent && <AgentView agent={agent} onSend={() => onSend(agent.name)} />}
          {view === 'agent' && !agent && (
            <Empty title={name === undefined ? 'This team has no agents' : `${name} is not in the team`}>
              {name === undefined ? 'They appear here when they are spawned.' : 'It may have finished or been removed.'}
            </Empty>
          )}
          {view === 'timeline' && <TimelineView agents={agents} />}
          {view === 'board' && <BoardView />}
          {view === 'dead-letters' && <DeadLetters />}
        </Boundary>
      </main>
    </>
  );
}

export function App() {
  const connection = useConnection();
  const { status, team, visit } = connection;
  const { view } = usePlace();
  const [sendTo, setSendTo] = useState<string>();
  const body = useMemo(() => <Team onSend={setSendTo} />, []);
  const trouble = status !== 'live' && status !== 'connecting';
  useShortcuts();
  useEffect(() => {
    if (team?.name) document.title = `${team.name} · Troupe`;
  }, [team?.name]);
  return (
    <ConnectionContext value={connection}>
      <VisitContext value={status === 'live' ? visit : undefined}>
        <Header onSend={() => setSendTo('')} />
        {trouble ? <Disconnected status={status} heard={team !== undefined} /> : <HealthBanner />}
        {status === 'live' && view !== 'board' && <DecisionsBanner person={team?.person ?? undefined} />}
        <div className={trouble ? 'body stale' : 'body'}>
          {team ? body : <Empty title={trouble ? 'Nothing to show yet' : 'Connecting…'} />}
        </div>
        {sendTo !== undefined && <SendDialog to={sendTo} onClose={() => setSendTo(undefined)} />}
      </VisitContext>
    </ConnectionContext>
  );
}
