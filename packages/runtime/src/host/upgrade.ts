import { type AgentDefinition, messageOf } from '@troupe/core';
import { Unfit } from './behaviour.js';
import { decodeState, encodeState, type SavedState } from './saved-state.js';

const isSnapshot = (state: unknown): boolean => ['value', 'children'].every((key) => key in Object(state));

/** A checkpoint as today's definition takes it. Throws `Unfit` if it was written for other code and cannot be migrated. */
export function upgrade(text: string, definition: AgentDefinition, agent: string, maxBytes: number): SavedState {
  const { version, migrate, logic } = definition;
  const saved = decodeState(text);
  const from = saved.version ?? 1;
  if (from === version) {
    if (Boolean(saved.logic) === Boolean(logic)) return saved;
    throw new Unfit(`it was written by ${saved.logic ? 'XState logic' : 'handlers'}, and the version is the same.`);
  }
  const versions = `it has version ${from} and the definition has version ${version}`;
  if (from > version) throw new Unfit(`${versions}, which is older.`);
  if (!migrate) throw new Unfit(`${versions}, but no \`migrate\`.`);
  try {
    const state = migrate(saved.state, from);
    if (logic && 'states' in logic && state !== undefined && !isSnapshot(state)) {
      throw new Error('it must return the whole snapshot, with `status`, `value`, `context` and `children`.');
    }
    return decodeState(encodeState({ ...saved, state: state === undefined ? saved.state : state }, agent, maxBytes));
  } catch (cause) {
    throw new Unfit(`${versions}, and \`migrate\` failed: ${messageOf(cause)}`, { cause });
  }
}
