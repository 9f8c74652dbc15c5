import { type ReactNode, useMemo, useState } from 'react';
import { figure } from './format.js';

const FIRST_CHARS = 10_000;
const TOKEN = /("(?:[^"\\]|\\.)*")(:)?|-?\d[\d.e+-]*|true|false|null/g;

function coloured(json: string): ReactNode[] {
  const pieces: ReactNode[] = [];
  let at = 0;
  for (const { 0: token, 1: quoted, 2: colon, index } of json.matchAll(TOKEN)) {
    const kind = colon ? 'key' : quoted ? 'string' : 'literal';
    pieces.push(
      json.slice(at, index),
      <span key={index} className={kind}>
        {token}
      </span>,
    );
    at = index + token.length;
  }
  return [...pieces, json.slice(at)];
}

/** Text of any length, of which a long one shows its start until more is asked for. */
export function LongText({ text, isJson = false }: { text: string; isJson?: boolean }) {
  const [shown, setShown] = useState(FIRST_CHARS);
  const content = useMemo(
    () => (isJson ? coloured(text.slice(0, shown)) : text.slice(0, shown)),
    [text, shown, isJson],
  );
  return (
    <>
      <pre className={isJson ? 'json' : 'prose'}>{content}</pre>
      {text.length > shown && (
        <button type="button" onClick={() => setShown(shown * 4)}>
          Show more ({figure(text.length - shown)} characters left)
        </button>
      )}
    </>
  );
}

export function Json({ value }: { value: unknown }) {
  const text = useMemo(() => JSON.stringify(value ?? null, null, 2), [value]);
  return <LongText text={text} isJson />;
}
