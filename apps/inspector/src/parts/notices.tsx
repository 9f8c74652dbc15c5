import { type ReactNode, use } from 'react';
import { VisitContext } from '../api/connection.js';

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

/** Stands in for an answer that has not come. */
export function Pending({ error }: { error?: Error }) {
  return error ? <Empty title="This could not be loaded">{error.message}</Empty> : <Empty title="Loading…" />;
}

/** Says that a read has begun to fail, unless the page says already that the whole team is away. */
export function Stale({ error }: { error?: Error }) {
  if (use(VisitContext) === undefined || !error) return null;
  return <p className="problem">This may be out of date. {error.message}</p>;
}

export function Problem({ error }: { error?: Error }) {
  if (!error) return null;
  return (
    <p className="problem" role="alert">
      {error.message}
    </p>
  );
}
