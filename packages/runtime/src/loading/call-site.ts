import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';

export type Called = (...args: never[]) => unknown;

/** The URL of the file whose code called `called`. For code in a bundle that is the bundle, whatever `import.meta` says. */
export function callerOf(called: Called): string | undefined {
  const { prepareStackTrace } = Error;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  try {
    Error.prepareStackTrace = (_error, sites) => sites;
    Error.captureStackTrace(holder, called);
    const file = holder.stack?.[0]?.getFileName() ?? undefined;
    return file !== undefined && isAbsolute(file) ? pathToFileURL(file).href : file;
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
  }
}
