import { createHash, randomUUID } from 'node:crypto';
import { causeOf, type Decision, type HubAccess, quote } from '@troupe/core';
import type { ToolResult, ToolUseBlock } from '../content.js';
import type { Traits } from '../define/spec.js';
import { frameResult } from '../rules/framing.js';
import type { Fault } from '../rules/responses.js';
import { allows, type Toolbox } from '../rules/toolbox.js';
import { type PendingCall, publicKey, type Talking } from './conversation.js';
import type { Overrides } from './overrides.js';
import type { Store } from './store.js';

const APPROVE = 'approve';
const MAX_CALLS = 200;
const MAX_QUESTION_CHARS = 500;

const failure = (text: string): ToolResult => ({ text, failed: true });

const missing = (name: string) =>
  failure(`There is no tool named ${quote(name)}. Use one of those that you are offered.`);

interface Parts {
  hub: HubAccess;
  store: Store;
  overrides: Overrides;
}

/** Sees to it that each call which the model makes gets exactly one result in the transcript. */
export class ToolCalls {
  readonly #parts: Parts;
  readonly #byDecision = new Map<string, Talking>();

  constructor(parts: Parts) {
    this.#parts = parts;
    for (const conversation of parts.store.all()) {
      for (const { decision } of conversation.turn?.calls ?? []) {
        if (decision) this.#byDecision.set(decision, conversation as Talking);
      }
    }
  }

  /** Takes in the calls of a response. If they pass a limit of the turn, none of them runs. */
  accept(conversation: Talking, uses: readonly ToolUseBlock[], toolbox: Toolbox, traits: Traits): Fault | undefined {
    const because = this.#limitPassed(conversation, uses, traits);
    for (const { id, name, input } of uses) {
      const target = toolbox.get(name)?.target;
      if (because) this.#write(conversation, id, name, failure(`The tool did not run, because ${because}.`));
      else if (target) conversation.turn.calls.push({ id, name, input, target });
      else this.#write(conversation, id, name, missing(name));
    }
    return because ? { code: 'TURN_LIMIT', because } : undefined;
  }

  /** The calls that are to run now. A tool that has been taken away since it was offered does not. */
  runnable(conversation: Talking): PendingCall[] {
    const { tools } = this.#parts.overrides.settingsOf(conversation.agent);
    const free = () => conversation.turn.calls.filter(({ decision }) => !decision);
    for (const call of free())
      if (!allows(tools, call.name, call.target)) this.#end(conversation, call, missing(call.name));
    return free();
  }

  answer(conversation: Talking, id: string, result: ToolResult): void {
    const { calls, used } = conversation.turn;
    const call = calls.find((pending) => pending.id === id);
    if (!call) return;
    if (!used.includes(call.name)) used.push(call.name);
    this.#end(conversation, call, result);
  }

  /** Has the call wait for a person, as a decision. */
  hold(conversation: Talking, id: string, owner: string): void {
    const { hub, store } = this.#parts;
    const { agent, turn } = conversation;
    const call = turn.calls.find((pending) => pending.id === id);
    if (!call) return;
    call.decision = `approval-${randomUUID()}`;
    this.#byDecision.set(call.decision, conversation);
    store.save(conversation);
    const json = JSON.stringify(call.input);
    const shown = json.length > MAX_QUESTION_CHARS ? `${json.slice(0, MAX_QUESTION_CHARS).toWellFormed()}…` : json;
    const request = {
      id: call.decision,
      question: `May "${agent}" call ${call.name} with ${shown}?`,
      options: [APPROVE, 'reject'],
      owner,
      details: { tool: call.name, input: call.input, conversation: publicKey(conversation) },
    };
    hub.run('workspace.requestDecision', request, { name: agent, cause: causeOf(turn.origin) });
  }

  /** Returns the conversation whose call the decision was about, if it was about one. */
  decided({ id, choice, by, note }: Decision): Talking | undefined {
    const conversation = this.#byDecision.get(id);
    const call = conversation?.turn.calls.find(({ decision }) => decision === id);
    if (!conversation || !call) return undefined;
    this.#byDecision.delete(id);
    call.decision = undefined;
    if (choice === APPROVE) call.approved = true;
    else
      this.#end(
        conversation,
        call,
        failure(`${by} rejected this call, so it did not run.${note ? ` They said: ${note}` : ''}`),
      );
    this.#parts.store.save(conversation);
    return conversation;
  }

  /** Answers the calls that the turn will no longer wait for. */
  cutOff(conversation: Talking): void {
    const { agent, turn } = conversation;
    for (const call of [...turn.calls]) {
      if (!call.decision) {
        this.answer(
          conversation,
          call.id,
          failure('The turn was interrupted, so the outcome of this call is unknown.'),
        );
        continue;
      }
      this.#byDecision.delete(call.decision);
      this.#parts.hub.run('workspace.withdrawDecision', { id: call.decision }, { name: agent });
      this.#end(
        conversation,
        call,
        failure('The turn was interrupted before this call was approved, so it did not run.'),
      );
    }
  }

  #limitPassed(
    { turn }: Talking,
    uses: readonly ToolUseBlock[],
    { maxRepeats, maxRequests }: Traits,
  ): string | undefined {
    if (uses.length > MAX_CALLS) return `one response made more than ${MAX_CALLS} tool calls`;
    if (turn.requests >= maxRequests) return `the turn had made maxRequests (${maxRequests}) requests and was not done`;
    for (const { name, input } of uses) {
      const signature = createHash('sha256')
        .update(JSON.stringify([name, input]))
        .digest('hex')
        .slice(0, 16);
      const count = (turn.repeats[signature] ?? 0) + 1;
      turn.repeats[signature] = count;
      if (count > maxRepeats)
        return `${quote(name)} was called with the same input more than maxRepeats (${maxRepeats}) times`;
    }
    return undefined;
  }

  #end(conversation: Talking, call: PendingCall, result: ToolResult): void {
    const { calls } = conversation.turn;
    calls.splice(calls.indexOf(call), 1);
    const source = call.target.kind === 'ask' && !result.failed ? (call.input as { to: string }).to : call.name;
    this.#write(conversation, call.id, source, result);
  }

  #write(conversation: Talking, id: string, source: string, result: ToolResult): void {
    this.#parts.store.append(conversation, { kind: 'user', content: [frameResult(id, source, result)] });
  }
}
