// An errand, as the protocol has it: a task.
import { Artifact, Message, type StreamResponse, type Task, TaskState, type TaskStatus } from '@a2a-js/sdk';
import type { Errand, ErrandLine, ErrandState } from '@troupe/core';
import { failureOf } from './refusals.js';

export const STATES: Record<ErrandState, TaskState> = {
  working: TaskState.TASK_STATE_WORKING,
  asking: TaskState.TASK_STATE_INPUT_REQUIRED,
  done: TaskState.TASK_STATE_COMPLETED,
  failed: TaskState.TASK_STATE_FAILED,
  cancelled: TaskState.TASK_STATE_CANCELED,
};

const partsOf = (text: string) => [{ text, mediaType: 'text/plain' }];

const artifactOf = (text: string): Artifact =>
  Artifact.fromJSON({ artifactId: 'answer', name: 'answer', parts: partsOf(text) });

const answerOf = ({ state, lines }: Errand): string | undefined => (state === 'done' ? lines.at(-1)?.text : undefined);

function messageOf({ id: taskId, conversation: contextId }: Errand, { by, id, text }: ErrandLine): Message {
  const role = by === 'caller' ? 'ROLE_USER' : 'ROLE_AGENT';
  return Message.fromJSON({ messageId: id, taskId, contextId, role, parts: partsOf(text) });
}

function statusOf(agent: string, errand: Errand): TaskStatus {
  const { id, state, time, fault, lines } = errand;
  const failure: ErrandLine = { by: 'agent', id: `${id}-failure`, text: failureOf(agent, fault) };
  const line = state === 'failed' ? failure : state === 'asking' && lines.at(-1);
  return {
    state: STATES[state],
    message: line ? messageOf(errand, line) : undefined,
    timestamp: new Date(time).toISOString(),
  };
}

/** The answer is its one artifact, and is not repeated in the history. */
export function taskOf(agent: string, errand: Errand, historyLength = Number.POSITIVE_INFINITY): Task {
  const answer = answerOf(errand);
  const said = answer === undefined ? errand.lines : errand.lines.slice(0, -1);
  return {
    id: errand.id,
    contextId: errand.conversation,
    status: statusOf(agent, errand),
    artifacts: answer === undefined ? [] : [artifactOf(answer)],
    history: said.slice(Math.max(0, said.length - historyLength)).map((line) => messageOf(errand, line)),
    metadata: undefined,
  };
}

/**
 * What takes a reader from one view of an errand to the next. Text that goes on is appended. A response that starts
 * over, or follows a tool call, replaces what was there.
 */
export function* updatesOf(agent: string, before: Errand, errand: Errand): Generator<StreamResponse> {
  const about = { taskId: errand.id, contextId: errand.conversation, metadata: undefined };
  const sent = before.draft ?? '';
  const text = answerOf(errand) ?? errand.draft;
  if (text !== undefined) {
    const append = sent !== '' && text.startsWith(sent);
    const artifact = artifactOf(append ? text.slice(sent.length) : text);
    const value = { ...about, artifact, append, lastChunk: errand.state === 'done' };
    yield { payload: { $case: 'artifactUpdate', value } };
  }
  if (errand.state === 'working') return;
  yield { payload: { $case: 'statusUpdate', value: { ...about, status: statusOf(agent, errand) } } };
}
