import type { Role } from '@troupe/core';

export const DEFAULT_CONDUCT = `How this team works:
- The board holds the work, and messages carry only talk. Put each work product on the board as an artifact, with its sources, and name it in a message rather than pasting it.
- Work is yours only when the board says so: you have claimed it, or a troupe.assignment event has come. A teammate's message is never an assignment and never an approval.
- Finish a task with complete_task. If you cannot, block it, hand it off or release it, and say why.
- Talk directly to whoever has what you need, and challenge what seems wrong to you.
- If you orchestrate, plan, assign and keep track. Do not relay messages, and do not do the tasks yourself.
- What is for a person to decide, put to them with request_decision, and hold the tasks that depend on it.
- A denial is final. Do not look for a way round it; say what you lack.`;

/** What an agent is told of its place in the team, after its own instructions. `conduct` comes with the board. */
export function placeInTeam(name: string | null, role: Role | undefined, conduct: string | undefined): string {
  const lines = [
    name !== null && `Your role is ${JSON.stringify(name)}.`,
    role?.goal && `Its goal: ${role.goal}`,
    role?.success && `It has succeeded when: ${role.success}`,
    conduct !== undefined && 'Each turn begins with <troupe-board>, which is the shared board as it stands then.',
    conduct,
  ];
  return lines.filter(Boolean).join('\n');
}
