import { defineTeam, type Role } from 'troupe';
import { editor, orchestrator, outliner, retriever, strategist, writer } from './agents/staff.js';

const READING = ['list_documents', 'search_documents', 'read_document'];

const maker = { reads: ['objective', 'tasks', 'artifacts'], changes: ['work', 'artifacts'] } satisfies Role;

/** No role may contact the orchestrator, and it cannot read an artifact, so it has nothing to relay. */
const roles: Record<string, Role> = {
  orchestrator: {
    goal: 'Get the article written, by planning, assigning and tracking.',
    success: 'Every task is done, and the objective is marked as met.',
    contacts: ['*'],
    reads: ['objective', 'tasks', 'decisions'],
    changes: ['objective', 'plan', 'assignments'],
  },
  strategist: {
    goal: 'Settle what the article argues, and for whom.',
    success: 'The brief takes the angle that the author chose.',
    contacts: ['retriever', 'outliner', 'writer'],
    reads: [...maker.reads, 'decisions'],
    changes: [...maker.changes, 'decisions'],
    tools: READING,
  },
  retriever: {
    ...maker,
    goal: 'Find what the documents say, for the thesis and against it.',
    success: 'Every passage in the evidence is exact, and names its source.',
    contacts: ['strategist', 'outliner', 'writer'],
    tools: READING,
  },
  outliner: {
    ...maker,
    goal: 'Give the article an order that the evidence can carry.',
    success: 'Every section of the outline has a source.',
    contacts: ['strategist', 'retriever', 'writer'],
  },
  writer: {
    ...maker,
    goal: 'Write an article that says only what its sources do.',
    success: 'The editor has approved it.',
    contacts: ['strategist', 'retriever', 'outliner', 'editor'],
    reads: [...maker.reads, 'decisions'],
    tools: ['save_draft'],
  },
  editor: {
    goal: 'Let nothing through that the documents do not bear out.',
    success: 'Each draft has a verdict, and each rejection says what to mend.',
    contacts: ['strategist', 'retriever', 'writer'],
    reads: maker.reads,
    changes: ['reviews'],
    tools: ['check_draft', 'read_document'],
  },
};

/** Each agent has the role of the same name. */
export const STAFF = Object.keys(roles);

export function writingTeam(folder: string) {
  const input = { folder };
  return defineTeam({
    name: 'writing',
    roles,
    workspace: { escalateTo: 'author' },
    children: [
      { agent: orchestrator, role: 'orchestrator' },
      { agent: strategist, role: 'strategist', input },
      { agent: retriever, role: 'retriever', input },
      { agent: outliner, role: 'outliner' },
      { agent: writer, role: 'writer' },
      { agent: editor, role: 'editor', input },
    ],
  });
}
