import { join } from 'node:path';
import { defineTeam } from 'troupe';
import { clerk } from './agents/clerk.js';
import { triage } from './agents/triage.js';
import { urgency } from './agents/urgency.js';
import { settings } from './settings.js';

export function deskTeam(database: string) {
  return defineTeam({
    name: 'support-desk',
    budget: { tokens: 20_000_000, per: 'day' },
    children: [{ agent: triage, input: { database } }, urgency, clerk],
  });
}

export default deskTeam(join(settings.data, 'shop.db'));
