import { availableParallelism } from 'node:os';
import { defineTeam, type Role, supervisor } from 'troupe';
import { analyst } from './agents/analyst.js';
import { claude } from './agents/claude.js';
import { drafter } from './agents/drafter.js';
import { lead } from './agents/lead.js';
import { reviewer } from './agents/reviewer.js';

export const ANALYSTS = Math.max(2, Math.min(8, availableParallelism()));

const reads = ['tasks', 'artifacts'] as const;

const roles: Record<string, Role> = {
  lead: {
    goal: 'Plan the investigation, and put each remediation to a person.',
    reads: [...reads, 'decisions'],
    changes: ['objective', 'plan', 'assignments', 'work', 'decisions', 'artifacts'],
  },
  analyst: { goal: 'Count what the logs say, and put it on one timeline.', reads, changes: ['work', 'artifacts'] },
  drafter: {
    goal: 'Explain each incident, citing lines.',
    reads,
    changes: ['work', 'artifacts'],
    contacts: ['adviser'],
  },
  reviewer: { goal: 'Reject what the cited lines do not bear out.', reads, changes: ['reviews'] },
  // Anyone can get text into a log, so the model that reads it may do nothing but answer.
  adviser: { goal: 'Suggest a hypothesis when asked.' },
};

export function incidentTeam({ withModel }: { withModel: boolean }) {
  const analysts = Array.from({ length: ANALYSTS }, (_, at) => ({
    agent: analyst,
    name: `analyst-${at + 1}`,
    role: 'analyst',
  }));
  return defineTeam({
    name: 'incident',
    roles,
    children: [
      { agent: lead, role: 'lead' },
      supervisor({ name: 'analysts', children: analysts }),
      ...(withModel ? [{ agent: claude, role: 'adviser' }] : []),
      { agent: drafter, role: 'drafter', input: { withModel } },
      { agent: reviewer, role: 'reviewer' },
    ],
  });
}
