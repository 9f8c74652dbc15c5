import type { Invitation, Meter, Team } from 'troupe';
import { Screen } from '../../program/screen.js';
import { printHeading, printRow } from '../../program/table.js';
import { plural } from '../../program/text.js';
import type { Order } from '../shop.js';
import type { Tally } from './history.js';

const screen = new Screen();

export const heading = (text: string): void => printHeading(screen, text);
export const row = (label: string, text: string): void => printRow(screen, label, text);

export function followShop(team: Team): void {
  team.subscribe('*', ({ type, source, data }) => {
    if (type === 'order.paid') {
      const { id, customer, item, total }: Order = data;
      printRow(screen, source, `order ${id}: ${customer} buys ${item} for $${total}`, 'dim');
    }
    if (type === 'analysis.finding') printRow(screen, source, `FINDING on order ${data.id}: ${data.text}`, 'yellow');
  });
}

export function printInvitation({ name, from, manifest, role, lacks }: Invitation): void {
  const lines = (permissions: object) =>
    Object.entries(permissions).map(([kind, items]) => `${kind} ${items.join(', ')}`);
  row('guest', `"${name}" is ${from}, version ${manifest.version}`);
  row('about', manifest.description ?? '');
  row('asks for', lines(manifest.permissions).join('; '));
  row(
    'role',
    `${role}, which ${Object.keys(lacks).length === 0 ? 'grants all of that' : `lacks ${lines(lacks).join('; ')}`}`,
  );
}

export function printTally({ due, byPackage, byProvider, handedOver, missed, twice }: Tally): void {
  row('paid', `${plural(due, 'order')} since an analyst joined`);
  const waiting = handedOver > 0 ? `, of which ${handedOver} came in during the swap` : '';
  row('checked', `${byPackage} by the package, and ${byProvider} by the provider${waiting}`);
  printRow(screen, 'lost', `${missed}, and ${twice} checked twice`, missed + twice === 0 ? 'green' : 'red');
}

export function printMeters(where: string, meters: readonly Meter[]): void {
  for (const { name, kind, from, presentMs, tasks, messages, tokens } of meters) {
    row(where, `${kind} "${name}" from ${from}`);
    const used = [plural(tasks, 'task'), plural(messages, 'message'), plural(tokens, 'token')];
    row('', `${(presentMs / 1000).toFixed(1)} s present, ${used.join(', ')}`);
  }
}
