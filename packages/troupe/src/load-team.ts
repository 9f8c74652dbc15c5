// For `troupe run --watch`, which loads new code before it closes the team that runs the old.
export { loadTeam } from '@troupe/runtime/loading/team-source';
