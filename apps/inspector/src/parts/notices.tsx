import type { ReactNode } from 'react';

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

export function Problem({ error }: { error?: Error }) {
  if (!error) return null;
  return (
    <p className="problem" role="alert">
      {error.message}
    </p>
  );
}
