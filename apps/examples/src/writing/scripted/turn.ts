// Plays a turn from the request alone. The script keeps nothing, so a later run can go on where another stopped.
import type { Task } from 'troupe';
import type { ModelRequest, ModelResponse } from 'troupe/testing';

/** An event of the turn. The `body` of a message is its text, and that of any other is JSON. */
export interface Heard {
  type: string;
  source: string;
  asks: boolean;
  body: string;
}

/** Yields calls of tools, and is handed the text of each result. */
export type Play<Result> = Generator<{ name: string; input: unknown }, Result, string>;

/** What an agent does about one event. It returns its answer, if it has one. */
export type Part = (event: Heard) => Play<string | undefined>;

type Block = ModelRequest['messages'][number]['content'][number];

const FRAME = /^<troupe-(event|result)([^>]*)>\n(.*)\n<\/troupe-\1>$/s;

function unframe({ text }: Block) {
  const [, tag, attributes = '', body = ''] = String(text).match(FRAME) ?? [];
  return { tag, attributes, body: body.replace(/&lt;(?=\s{0,8}\/?\s{0,8}troupe-)/gi, '<') };
}

function eventsIn(content: readonly Block[]): Heard[] {
  const events = content.map(unframe).filter(({ tag }) => tag === 'event');
  return events.map(({ attributes, body }) => {
    const named = (name: string) => attributes.match(` ${name}="([^"]*)"`)?.[1] ?? '';
    return { type: named('type'), source: named('source'), asks: named('awaits-reply') !== '', body };
  });
}

export function* call(name: string, input: unknown = {}): Play<string> {
  return yield { name, input };
}

/** Calls a tool whose result is JSON. */
export function* get<Result>(name: string, input: unknown = {}): Play<Result> {
  return JSON.parse(yield { name, input });
}

export function* artifact<Content>(name: string): Play<Content> {
  return (yield* get<{ content: Content }>('read_artifact', { name })).content;
}

export function taskIn({ type, body }: Heard, wanted = 'troupe.assignment'): Task | undefined {
  return type === wanted ? JSON.parse(body) : undefined;
}

function* playAll(part: Part, events: readonly Heard[]): Play<string> {
  const answers: (string | undefined)[] = [];
  for (const event of events) answers.push(yield* part(event));
  return answers.filter(Boolean).join('\n') || 'Nothing more to do.';
}

/** Runs the part from the start of the turn, through the results so far, and answers with what it does next. */
export function nextReply(part: Part, { messages }: ModelRequest): ModelResponse {
  const start = messages.findLastIndex(({ role, content }) => role === 'user' && eventsIn(content).length > 0);
  const play = playAll(part, eventsIn(messages[start]?.content ?? []));
  const results = messages
    .slice(start + 1)
    .flatMap(({ content }) => content.filter(({ type }) => type === 'tool_result'));
  let step = play.next();
  for (const result of results) {
    const { body } = unframe(result.content[0]);
    if (result.is_error) throw new Error(body);
    step = play.next(body);
  }
  return step.done ? step.value : { calls: [step.value] };
}
