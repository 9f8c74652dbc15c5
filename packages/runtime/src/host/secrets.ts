import { denial, type Redactor, type Secrets, TroupeError, unsetSecret } from '@troupe/core';
import type { Scope } from './scope.js';
import type { Tenant } from './tenant.js';

/** A start is given only the secrets that its role names, so there is nothing else here to be read. */
export function secretsOf(tenant: Tenant, scope: Scope | undefined): Secrets {
  return {
    get(name) {
      const { role, secrets, bound } = tenant.grant;
      if (bound && !Object.hasOwn(secrets, name)) {
        const json = JSON.stringify({ name });
        tenant.calls.notify({ kind: 'command', name: 'control.readSecret', json, cause: scope?.cause });
        throw new TroupeError('DENIED', denial(tenant.name, role, 'secrets', name));
      }
      const value = secrets[name];
      if (typeof value !== 'string') throw unsetSecret(tenant.name, name);
      return value;
    },
  };
}

/** A state that had been changed on its way to the journal would be another after a restart, so it is refused. */
export function checkState(state: string, redactor: Redactor | undefined, agent: string): void {
  const found = redactor?.foundIn(state);
  if (!found) return;
  const advice = 'State is stored, so read the secret where it is needed, or keep it in `resources`.';
  throw new TroupeError('INVALID_STATE', `The state of "${agent}" holds the secret ${found}. ${advice}`);
}
