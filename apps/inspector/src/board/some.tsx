import { type ReactNode, useState } from 'react';
import { figure } from '../parts/format.js';

const AT_FIRST = 50;

/** The start of a list that may be long. */
export function Some<Item>({ of, none, children }: { of: Item[]; none: string; children(item: Item): ReactNode }) {
  const [shown, setShown] = useState(AT_FIRST);
  if (of.length === 0) return <p className="quiet">{none}</p>;
  return (
    <>
      {of.slice(0, shown).map(children)}
      {of.length > shown && (
        <button type="button" onClick={() => setShown(shown * 2)}>
          Show more ({figure(of.length - shown)} left)
        </button>
      )}
    </>
  );
}
