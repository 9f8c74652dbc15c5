import { causeOf, type Letter, type MakeService, type Service, type Workspace, workspaceCalls } from '@troupe/core';
import { Audit } from './audit/audit.js';
import { auditService } from './audit/service.js';
import { assembleBoard, type Board } from './board/board.js';
import { boardCommands } from './commands.js';

function listenersOf({ work, watch, notices, objectives, figures, crew }: Board): Service['listeners'] {
  const teamChanged = (_: unknown, letter: Letter) => watch.teamChanged(causeOf(letter));
  const tasksChanged = (_: unknown, letter: Letter) => watch.lookForTakers(causeOf(letter));
  const decisionChanged = ({ id }: { id: string }) => watch.decisionChanged(id);
  return {
    'troupe.agent.joined': teamChanged,
    'troupe.agent.restarting': teamChanged,
    'troupe.agent.stopped': teamChanged,
    'troupe.agent.left': teamChanged,
    'troupe.role.given': teamChanged,
    'troupe.role.defined': teamChanged,
    'troupe.agent.failed'({ agent, reason }, letter) {
      work.lapse(agent, `"${agent}" has failed: ${reason}`, causeOf(letter));
      watch.teamChanged(causeOf(letter));
    },
    'troupe.dead-letter'({ agent, event: { seq }, message }, letter) {
      if (seq === undefined) return;
      work.lapse(agent, message, causeOf(letter), seq);
      objectives.abandon(agent, seq, causeOf(letter));
    },
    'troupe.task.ready': tasksChanged,
    'troupe.task.revised': tasksChanged,
    'troupe.decision.requested'({ id }) {
      watch.decisionChanged(id);
      notices.post(id, 'requested');
    },
    'troupe.decision.made': decisionChanged,
    'troupe.decision.withdrawn': decisionChanged,
    'troupe.turn.ended': ({ agent, tokens }) => figures.add(crew.roleOf(agent), { tokens }),
  };
}

/** Keeps the board and the audit. */
export const workspaceService: MakeService = (hub, _options, team) => {
  const board = assembleBoard(hub, team);
  const audit = new Audit(hub);
  const { tasks, crew, work, watch, notices, objectives } = board;
  const service: Service = {
    commands: boardCommands(board, audit),
    listeners: listenersOf(board),
    calls: (operate): { workspace: Workspace } => ({
      workspace: { ...workspaceCalls(operate), decide: (id, answer) => operate('workspace.decide', { ...answer, id }) },
    }),
    begin() {
      for (const owner of [...tasks.index.byOwner.keys()]) {
        if (!crew.isThere(owner)) work.lapse(owner, `"${owner}" has failed`, undefined);
      }
      for (const part of [objectives, watch, notices]) part.begin();
    },
    reset: (agent) => work.remind(agent),
    leave(agent) {
      objectives.leave(agent);
      work.lapse(agent, `"${agent}" left the team`, undefined);
    },
    *busy(sleeps) {
      if (!sleeps) for (const id of objectives.dissolving) yield `the sub-team "${id}" is dissolving`;
    },
    halt() {
      watch.halt();
      notices.halt();
    },
  };
  return [auditService(audit), service];
};
