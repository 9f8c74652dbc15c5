import type { Load } from '@troupe/troupe/control-api';
import type { AgentInfo } from 'troupe';
import { bold, clip, dim, type Line, paragraphs, toned } from '../terminal/line.js';
import { headed } from '../terminal/table.js';
import { grouped, joined, percent, reasonOf, statusOf, tally } from './words.js';

export interface Sample {
  team: string;
  load: Load;
  agents: AgentInfo[];
}

const BAR = 10;
const ROOM_FOR_BARS = 60;

function bar(share: number) {
  const full = Math.ceil(share * BAR);
  return toned(share > 0.9 ? 'red' : share > 0 ? 'green' : 'dim', '█'.repeat(full) + '·'.repeat(BAR - full));
}

/** A table in at most `room` lines. */
function within(room: number, lines: Line[]): Line[] {
  return lines.length <= room
    ? lines
    : [...lines.slice(0, room - 1), dim(`… and ${grouped(lines.length - room + 1)} more`)];
}

/** The busiest come first, so that a small screen shows what matters. */
export function topView({ team, load, agents }: Sample, width: number, height: number): Line[] {
  const shares = new Map(load.threads.flatMap(({ by }) => by.map(({ agent, share }) => [agent, share] as const)));
  const shareOf = ({ name }: AgentInfo) => shares.get(name) ?? 0;
  const troubled = ({ status }: AgentInfo) => Number(status !== 'running');
  const threads = [...load.threads]
    .sort((one, other) => other.busy - one.busy)
    .map(({ machine = '', thread, agents: count, busy, by }) => [
      machine,
      `${thread}`,
      `${count}`,
      percent(busy).padStart(4),
      width < ROOM_FOR_BARS ? '' : bar(busy),
      joined(by.map(({ agent, share }) => `${agent} ${percent(share)}`)) || dim('-'),
    ]);
  const rows = [...agents]
    .sort(
      (one, other) => shareOf(other) - shareOf(one) || troubled(other) - troubled(one) || other.mailbox - one.mailbox,
    )
    .map((agent) => [
      agent.name,
      statusOf(agent.status),
      percent(shareOf(agent)).padStart(4),
      grouped(agent.mailbox),
      `${agent.restarts}`,
      width < ROOM_FOR_BARS ? '' : (agent.machine ?? ''),
      width < ROOM_FOR_BARS ? '' : `${agent.thread ?? '-'}`,
      width < ROOM_FOR_BARS ? '' : reasonOf(agent.status, agent.reason),
    ]);
  const figures = `${grouped(load.eventsPerSecond)} events/s, CPU ${percent(load.cpu)}, ${grouped(load.memory / 2 ** 20)} MB`;
  const head = [clip([bold(team), `  ${tally(agents) || 'no agents'}`], width), clip(figures, width)];
  const room = Math.max(height - head.length - 2, 6);
  const threadRoom = Math.max(Math.floor(room / 2), room - rows.length - 1);
  const upper =
    threads.length > 0
      ? within(threadRoom, headed(['MACHINE', 'THREAD', 'AGENTS', 'BUSY', '', 'WITH'], threads, width))
      : [];
  const lower = headed(['AGENT', 'STATUS', 'BUSY', 'MAILBOX', 'RESTARTS', 'MACHINE', 'THREAD', 'REASON'], rows, width);
  return paragraphs(head, upper, rows.length > 0 ? within(room - upper.length, lower) : []);
}
