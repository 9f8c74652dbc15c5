import { MOUNTED } from './api/client.js';
import type { Connection } from './api/connection.js';
import { useRead } from './api/use-read.js';
import { counted } from './parts/format.js';
import { go } from './place.js';

type Away = Exclude<Connection['status'], 'live' | 'connecting'>;

const WHY: Record<Away, string> = {
  'no-team': 'The team is not running. This page reconnects when it starts.',
  unreachable: `Disconnected: ${MOUNTED ? 'the server' : 'troupe inspect'} does not answer. This page keeps trying.`,
  refused: MOUNTED
    ? 'Your login has run out, or no longer lets you in.'
    : 'The token in this address was refused. Open the address that troupe inspect prints.',
};

export function Disconnected({ status, heard }: { status: Away; heard: boolean }) {
  return (
    <p className="banner" role="alert">
      {WHY[status]} {heard && 'What you see is the last that was heard.'}{' '}
      {MOUNTED && status === 'refused' && (
        // Only the server knows where its login is, and it leads there when the page is asked for.
        <button type="button" onClick={() => location.reload()}>
          Sign in again
        </button>
      )}
    </p>
  );
}

/** Says what holds up the whole team. The tree and an agent's own view show the rest. */
export function HealthBanner() {
  const problems = useRead('/v1/health', {}, 2000).data?.problems ?? [];
  return problems
    .filter(({ scope, kind }) => scope === 'team' && kind !== 'team-closed')
    .map(({ kind, message }) => (
      <p key={kind} className="banner" role="alert">
        {message}
      </p>
    ));
}

/** Leads to the board, where decisions are answered. One who is signed in hears only of their own. */
export function DecisionsBanner({ person }: { person?: string }) {
  const count = useRead('/v1/decisions', { status: 'open', owner: person }, 2000).data?.length;
  if (!count) return null;
  return (
    <p className="banner">
      {counted(count, 'decision')} {count === 1 ? 'waits' : 'wait'} for {person ? 'you' : 'a person'}.{' '}
      <button type="button" onClick={() => go({ view: 'board' })}>
        Answer
      </button>
    </p>
  );
}
