// Where the person is, kept in the URL's fragment so that reloading and going back both work.
import { useSyncExternalStore } from 'react';

export const VIEWS = { agent: 'Agent', timeline: 'Timeline', board: 'Board', 'dead-letters': 'Dead letters' } as const;

export type View = keyof typeof VIEWS;

export interface Place {
  view: View;
  agent?: string;
}

function placeOf(fragment: string): Place {
  const fields = new URLSearchParams(fragment.slice(1));
  const view = fields.get('view') ?? '';
  return { view: Object.hasOwn(VIEWS, view) ? (view as View) : 'agent', agent: fields.get('agent') ?? undefined };
}

export function go(change: Partial<Place>): void {
  const { view, agent } = { ...placeOf(location.hash), ...change };
  location.hash = String(new URLSearchParams({ view, ...(agent !== undefined && { agent }) }));
}

function onMove(listener: () => void) {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export const usePlace = (): Place => placeOf(useSyncExternalStore(onMove, () => location.hash));
