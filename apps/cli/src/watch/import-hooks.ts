// Module hooks that tell of every file that is imported, or that an import looked for and did not find.
import type { InitializeHook, ResolveHook } from 'node:module';
import type { MessagePort } from 'node:worker_threads';

let port: MessagePort;

export const initialize: InitializeHook<MessagePort> = (given) => {
  port = given;
};

export const resolve: ResolveHook = async (specifier, context, next) => {
  try {
    const resolved = await next(specifier, context);
    port.postMessage(resolved.url);
    return resolved;
  } catch (error) {
    if (/^(\.|file:)/.test(specifier) && URL.canParse(specifier, context.parentURL)) {
      port.postMessage(new URL(specifier, context.parentURL).href);
    }
    throw error;
  }
};
