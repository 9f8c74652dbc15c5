import { useLayoutEffect, useRef, useState } from 'react';

/** Follows the size and scroll of the element that is given `ref`. */
export function useViewport() {
  const ref = useRef<HTMLDivElement>(null);
  const [viewport, setViewport] = useState({ top: 0, width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current as HTMLDivElement;
    const measure = () =>
      setViewport({ top: element.scrollTop, width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener('scroll', measure, { passive: true });
    measure();
    return () => {
      observer.disconnect();
      element.removeEventListener('scroll', measure);
    };
  }, []);
  return { ref, ...viewport };
}

const SPARE_ROWS = 6;

/** The rows that are in sight, and a few to either side. */
export function rowsInSight({ top, height }: { top: number; height: number }, rowHeight: number) {
  return {
    first: Math.max(0, Math.floor(top / rowHeight) - SPARE_ROWS),
    end: Math.ceil((top + height) / rowHeight) + SPARE_ROWS,
  };
}

/** Scrolls no further than it takes to show a row. */
export function scrollToRow(element: HTMLElement | null, index: number, rowHeight: number): void {
  if (!element || index < 0) return;
  const top = index * rowHeight;
  element.scrollTop = Math.min(top, Math.max(element.scrollTop, top + rowHeight - element.clientHeight));
}

/** For a list, since a row that kept the focus would lose it on scrolling out of sight. */
export const keepFocus = ({ currentTarget }: { currentTarget: HTMLElement }) => currentTarget.focus();

/** The row that a key moves to, if it is one that moves. */
export function rowAfterKey(key: string, at: number, count: number): number | undefined {
  const moves: Record<string, number> = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: 10,
    PageUp: -10,
    End: count,
    Home: -count,
  };
  const move = moves[key];
  return move === undefined || count === 0 ? undefined : Math.max(0, Math.min(count - 1, at + move));
}
