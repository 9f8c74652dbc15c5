// What one agent can do to another, within its role.
import { type Caller, type Command, NO_ROLE, type Permission, type Service } from '@troupe/core';
import type { Hub } from '../hub.js';
import type { Member } from '../tree/member.js';

export function controlService({ roster, roles, gate, post, operations, stops }: Hub): Service {
  const control =
    (action: string, permission: Permission, act: (target: Member, text: string, caller: Caller) => unknown): Command =>
    ({ agent, text }, caller) => {
      const target = roster.agent(agent);
      roles.require(caller, permission, target.role ?? NO_ROLE);
      post.extendChain(caller, action);
      gate.record('troupe.control', { action, target: agent, by: caller.name }, caller.cause);
      return act(target, text, caller);
    };
  return {
    commands: {
      'control.pause': control('pause', 'pauses', ({ name }) => operations.pause(name)),
      'control.resume': control('resume', 'pauses', ({ name }) => operations.resume(name)),
      'control.stop': control('stop', 'stops', (target) => stops.stop(target, 'stopped')),
      'control.redirect': control('redirect', 'redirects', ({ name: to }, text, { name: source, cause }) => {
        post.admit({ type: 'message', json: JSON.stringify({ text, interrupt: true }), source, to }, cause);
      }),
      // The host has refused it already, having no such secret. This puts that on the record.
      'control.readSecret': ({ name }, caller) => roles.require(caller, 'secrets', name),
    },
  };
}
