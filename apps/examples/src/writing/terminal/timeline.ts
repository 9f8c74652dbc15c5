import type { Screen, Style } from '../../program/screen.js';
import { printRow } from '../../program/table.js';
import type { Writers } from '../run/start.js';

const TALK: Record<string, string> = { send_message: 'tells', ask_teammate: 'asks' };

/** Prints who does what, and who says what to whom, as it happens. */
export function followTeam(screen: Screen, team: Writers): void {
  const row = (who: string, what: string, style?: Style) => printRow(screen, who, what, style);
  team.subscribe('troupe.task.assigned', ({ data }) => row(data.by, `assigns ${data.id} to the ${data.owner}`));
  team.subscribe('troupe.task.submitted', ({ data }) => row(data.by, `submits ${data.id} for review`));
  team.subscribe('troupe.task.rejected', ({ data }) => {
    row(data.by, `REJECTS ${data.id}: ${data.reviews.at(-1)?.findings.join(' ')}`, 'red');
  });
  team.subscribe('troupe.task.done', ({ data }) => {
    row(data.by, `${data.reviews.at(-1)?.verdict === 'approve' ? 'APPROVES' : 'finishes'} ${data.id}`, 'green');
  });
  team.subscribe('troupe.artifact.written', ({ data }) => row(data.by, `writes ${data.name}, version ${data.version}`));
  team.subscribe('troupe.decision.requested', ({ data }) =>
    row(data.requestedBy, `puts a decision to the ${data.owner}`),
  );
  team.subscribe('troupe.decision.made', ({ data }) => row(data.owner, `chooses ${data.choice}`, 'yellow'));
  team.subscribe('troupe.objective.closed', ({ data }) => row(data.by, `marks the objective as ${data.status}`));
  team.subscribe('troupe.denied', ({ data }) => row(data.agent, `is denied: ${data.reason}`, 'red'));
  team.subscribe('troupe.tool.called', ({ data: { agent, tool, input } }) => {
    if (Object.hasOwn(TALK, tool)) row(agent, `${TALK[tool]} the ${input.to}: ${input.text}`, 'dim');
  });
  team.subscribe('troupe.reply', ({ source, data }) => {
    if (typeof data?.text === 'string') row(source, `answers: ${data.text}`, 'dim');
  });
}
