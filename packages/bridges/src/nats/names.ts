/** A name as one token of a subject, or as part of a stream's name. No two names give the same. */
export function tokenOf(name: string): string {
  return name.replace(/[^A-Za-z0-9-]/gu, (letter) => `_${letter.codePointAt(0)?.toString(16)}_`);
}

/** All of a team's subjects begin with this, so one permission covers them. */
export const subjectsOf = (team: string): string => `troupe.${tokenOf(team)}`;
