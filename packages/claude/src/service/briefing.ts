import type { HubAccess, TeamExtras } from '@troupe/core';
import type { TextBlock } from '../content.js';
import { traitsOf } from '../define/spec.js';
import { DEFAULT_CONDUCT, placeInTeam } from '../rules/conduct.js';
import { frameBoard } from '../rules/framing.js';

const OPENING_CHARS = 6000;
const FULL_CHARS = 40_000;

/** What a Claude agent is told of its role and of the board. */
export class Briefing {
  readonly #hub: HubAccess;
  readonly #team: TeamExtras;

  constructor(hub: HubAccess, team: TeamExtras) {
    this.#hub = hub;
    this.#team = team;
  }

  /** What a turn begins with, if the agent has the board. A team that makes no use of it pays no tokens for it. */
  opening(agent: string): TextBlock | undefined {
    const { board, helpers } = traitsOf(this.#hub.agents.get(agent)?.definition) ?? {};
    const { roles, workspace } = this.#team;
    const on = board ?? (roles || workspace || helpers || this.#hub.run('workspace.inUse', {}, { name: agent }));
    return on ? frameBoard(this.board(agent, OPENING_CHARS)) : undefined;
  }

  board(agent: string, maxChars = FULL_CHARS): string {
    return this.#hub.run('workspace.brief', { maxChars }, { name: agent });
  }

  place(agent: string, hasBoard: boolean): string {
    const conduct = hasBoard ? (this.#team.workspace?.conduct ?? DEFAULT_CONDUCT) : undefined;
    return placeInTeam(this.#hub.agents.get(agent)?.role ?? null, this.#hub.roles.of(agent), conduct);
  }
}
