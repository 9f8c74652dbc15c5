import { defineTeam } from 'troupe';
import desk from '../../../examples/src/support-desk/team.ts';
import { spinner } from './spinner.js';

export default defineTeam({ name: desk.name, budget: desk.budget, children: [...desk.children, spinner] });
