import { type HubAccess, type Problem, renewalOf } from '@troupe/core';
import { reached, spentIn } from '../rules/budgets.js';
import { type Accounts, budgetOf } from './accounts.js';
import type { Talking } from './conversation.js';
import type { Store } from './store.js';

interface Parts {
  hub: HubAccess;
  store: Store;
  accounts: Accounts;
}

/**
 * The budgets that would let no new turn begin. A conversation's counts only while a turn waits for it, since one that
 * has used its budget and ended is in nobody's way.
 */
export function* spentBudgets({ hub, store, accounts }: Parts, team: string): Generator<Problem> {
  const now = hub.clock.now();
  const waiting = ([...store.all()] as Talking[]).filter(({ turn }) => turn?.waitsFor === 'budget');
  for (const account of [...accounts.budgeted(), ...waiting.map((each) => accounts.ofConversation(each, each.head))]) {
    const budget = budgetOf(account);
    const amount = reached(budget, spentIn(account.balance.tally, budget.per, now), true);
    if (!amount) continue;
    const whom = { name: team, ...account.scope };
    const whose = `${whom.scope === 'conversation' ? 'a conversation of' : whom.scope} "${whom.name}"`;
    const renewsAt = renewalOf(budget, now);
    const renewal = renewsAt ? `, or it renews at ${new Date(renewsAt).toISOString()}` : '';
    const message = `The budget of ${whose} is spent (${amount}: ${budget[amount]}). Work waits until setBudget raises it${renewal}.`;
    yield { kind: 'budget-spent', ...whom, message };
  }
}
