import { conform, type Decision, type HubAccess, type Service, TroupeError, unknownName } from '@troupe/core';
import type { ZodType } from 'zod';
import * as z from 'zod';
import type { Workspace } from './calls.js';
import { answerSchema, decided, requested, requestSchema, withdrawn } from './decisions.js';

const filterSchema = z.strictObject({
  status: z.enum(['open', 'made', 'withdrawn']).optional(),
  owner: z.string().optional(),
});

const checked = <Value>(schema: ZodType<Value>, value: unknown, call: string, root: string): Value =>
  conform(schema, value, { code: 'INVALID_OPTIONS', subject: `The call to ${call}`, root });

/** Keeps the board. */
export function workspaceService(hub: HubAccess): Service {
  const decisions = hub.table<Decision>('decision');
  function find(id: string): Decision {
    const decision = decisions.get(id);
    if (decision) return decision;
    throw new TroupeError('WORKSPACE_REFUSED', unknownName(id, decisions.keys(), 'decision').message);
  }
  function keep(decision: Decision): Decision {
    decisions.set(decision.id, decision);
    return decision;
  }
  return {
    commands: {
      'workspace.requestDecision'(data, { name, cause }) {
        const request = checked(requestSchema, data, 'requestDecision', 'request');
        const decision = keep(requested(decisions.get(request.id), request, name, hub.clock.now()));
        hub.announce('troupe.decision.requested', decision, cause);
        return decision;
      },
      'workspace.decide'({ id, answer }) {
        const decision = keep(decided(find(id), checked(answerSchema, answer, 'decide', 'answer'), hub.clock.now()));
        hub.announce('troupe.decision.made', decision);
        return decision;
      },
      'workspace.withdrawDecision'({ id }) {
        const decision = find(id);
        if (decision.status === 'open')
          hub.announce('troupe.decision.withdrawn', keep(withdrawn(decision, hub.clock.now())));
      },
      'workspace.decisions'(data) {
        const { status, owner } = checked(filterSchema, data, 'decisions', 'filter');
        return [...decisions.values()]
          .filter(
            (decision) =>
              decision.status === (status ?? decision.status) && decision.owner === (owner ?? decision.owner),
          )
          .sort((one, other) => one.requestedAt - other.requestedAt);
      },
    },
    calls: (operate): { workspace: Workspace } => ({
      workspace: {
        requestDecision: (request) => operate('workspace.requestDecision', request),
        decide: (id, answer) => operate('workspace.decide', { id, answer }),
        decisions: (filter) => operate('workspace.decisions', filter),
      },
    }),
  };
}
