// What each agent does when no model is called. Every reply is worked out from the request.
import type { ModelRequest, ModelResponse } from 'troupe/testing';
import { plural } from '../../program/text.js';
import { ARTICLE, type Draft, type Paragraph, paragraphsOf } from '../rules/draft.js';
import type { Passage } from '../rules/passages.js';
import { bestSentence, excerpt, leadsAmong, sectionsOf } from './selection.js';
import { artifact, call, get, type Heard, nextReply, type Part, type Play, taskIn } from './turn.js';

const MAX_EVIDENCE = 10;

interface Brief {
  topic: string;
  chosenBy: string;
  thesis: string;
  /** The document that the thesis comes from. */
  document: string;
}

type Outline = ReturnType<typeof sectionsOf>;

/** The message that starts the work, and each task's description, end with the topic. */
const topicIn = (text = ''): string => text.match(/Topic: (.*)$/s)?.[1] ?? '';

function* search(query: string): Play<Passage[]> {
  return (yield* get<{ page: Passage[] }>('search_documents', { query })).page;
}

function* orchestrator(event: Heard): Play<undefined> {
  const done = taskIn(event, 'troupe.task.done');
  if (done) yield* call('complete_objective', { summary: `Finished after ${plural(done.reviews.length, 'review')}.` });
  const topic = event.source === 'outside' && topicIn(event.body);
  if (!topic) return;
  const steps = [
    { id: 'brief', title: 'Settle the angle', owner: 'strategist' },
    { id: 'evidence', title: 'Gather the evidence', owner: 'retriever', dependsOn: ['brief'] },
    { id: 'outline', title: 'Order the evidence', owner: 'outliner', dependsOn: ['evidence'] },
    { id: ARTICLE, title: 'Write the article', owner: 'writer', dependsOn: ['outline'], review: { role: 'editor' } },
  ];
  const add = steps.map((step) => ({ ...step, role: step.owner, description: `${step.title}. Topic: ${topic}` }));
  yield* call('revise_plan', { add });
}

function* strategist(event: Heard): Play<string | undefined> {
  if (event.asks) {
    const { chosenBy, document } = yield* artifact<Brief>('brief');
    return `The ${chosenBy} chose that lead, so it stays. Put ${document} first, and give the rest sections of their own.`;
  }
  const task = taskIn(event);
  if (!task) return;
  const { id } = task;
  const topic = topicIn(task.description);
  const leads = leadsAmong(yield* search(topic));
  const options = leads.map((lead) => `“${bestSentence(lead, topic)}” (${lead.source})`);
  const answer = task.answers.at(-1);
  // If the documents have changed since the question, the answer may name a passage that is gone.
  const lead = answer && leads[options.indexOf(answer.choice)];
  if (leads.length === 0) {
    yield* call('block_task', { id, reason: `No passage shares a word with “${topic}”.` });
  } else if (!lead) {
    yield* call('request_decision', { question: 'Which point should the article lead with?', options, holds: [id] });
  } else {
    const content: Brief = { topic, chosenBy: answer.by, thesis: bestSentence(lead, topic), document: lead.document };
    yield* call('write_artifact', { name: 'brief', content, sources: [lead.source] });
    const text = `We lead with ${lead.source}. Find what else bears on “${topic}”, whichever way it points.`;
    yield* call('send_message', { to: 'retriever', text });
    yield* call('complete_task', { id });
  }
}

function* retriever(event: Heard): Play<string | undefined> {
  if (event.asks) {
    const claim = event.body.match(/“(.*)”/s)?.[1] ?? event.body;
    const passage = (yield* search(claim)).find(({ text }) => text.includes(claim));
    return passage ? `It is in ${passage.source}` : 'No passage says that.';
  }
  const task = taskIn(event);
  if (!task) return;
  const { topic } = yield* artifact<Brief>('brief');
  const content = (yield* search(topic)).slice(0, MAX_EVIDENCE);
  const sources = [{ artifact: 'brief' }, ...content.map(({ source }) => source)];
  yield* call('write_artifact', { name: 'evidence', content, sources });
  yield* call('complete_task', { id: task.id });
}

function* outliner(event: Heard): Play<undefined> {
  const task = taskIn(event);
  if (!task) return;
  const { thesis, document } = yield* artifact<Brief>('brief');
  const evidence = yield* artifact<Passage[]>('evidence');
  const share = evidence.filter((passage) => passage.document === document).length;
  const doubt =
    share < evidence.length ? 'Should it lead, when the rest are from elsewhere?' : 'Is one document enough?';
  const text = `Your lead is from ${document}, which gives ${share} of our ${plural(evidence.length, 'passage')}. ${doubt}`;
  const answer = yield* call('ask_teammate', { to: 'strategist', text });
  const first = ({ document }: Passage) => Number(answer.includes(`Put ${document} first`));
  const rest = evidence.filter((passage) => passage.text !== thesis);
  const content: Outline = sectionsOf(rest.sort((one, other) => first(other) - first(one)));
  yield* call('write_artifact', {
    name: 'outline',
    content,
    sources: [{ artifact: 'brief' }, { artifact: 'evidence' }],
  });
  yield* call('send_message', {
    to: 'writer',
    text: `Open with the thesis. The outline has ${plural(content.length, 'section')}.`,
  });
  yield* call('complete_task', { id: task.id });
}

/** It takes its lead from the brief, which does not say where that is from. So the lead cites nothing. */
function* firstDraft(): Play<Draft> {
  const { topic, thesis } = yield* artifact<Brief>('brief');
  const quoting = (passage: Passage): Paragraph => {
    const quote = excerpt(passage, topic);
    return { text: `“${quote}”`, citations: [{ source: passage.source, quote }] };
  };
  const outline = yield* artifact<Outline>('outline');
  return {
    title: topic.replace(/^./u, (letter) => letter.toUpperCase()),
    lead: { text: `“${thesis}”`, citations: [] },
    sections: outline.map(({ heading, passages }) => ({ heading, paragraphs: passages.map(quoting) })),
  };
}

/** Asks the retriever for the source of each paragraph that the findings name. */
function* mended(findings: readonly string[]): Play<Draft> {
  const draft = yield* artifact<Draft>(ARTICLE);
  for (const [at, paragraph] of paragraphsOf(draft).entries()) {
    if (!findings.some((finding) => finding.startsWith(`Paragraph ${at + 1} `))) continue;
    const answer = yield* call('ask_teammate', { to: 'retriever', text: `Where is this from? ${paragraph.text}` });
    const source = answer.match(/^It is in (.*)$/s)?.[1];
    if (source) paragraph.citations = [{ source, quote: paragraph.text.slice(1, -1) }];
  }
  return draft;
}

function* writer(event: Heard): Play<undefined> {
  const task = taskIn(event);
  if (!task) return;
  const review = task.reviews.at(-1);
  yield* call('save_draft', yield* review ? mended(review.findings) : firstDraft());
  yield* call('complete_task', { id: task.id });
}

function* editor(event: Heard): Play<undefined> {
  const task = taskIn(event, 'troupe.task.submitted');
  if (!task) return;
  const { findings } = yield* get<{ findings: string[] }>('check_draft');
  yield* call('review_task', { id: task.id, verdict: findings.length > 0 ? 'reject' : 'approve', findings });
}

const parts: Record<string, Part> = { orchestrator, strategist, retriever, outliner, writer, editor };

/** For `scriptedModel`. */
export const script: Record<string, (request: ModelRequest) => ModelResponse> = Object.fromEntries(
  Object.entries(parts).map(([agent, part]) => [agent, (request) => nextReply(part, request)]),
);
