import { pathToFileURL } from 'node:url';
import { placeIn, placeOf } from '../views/place.js';

const PARSE_MS = 10_000;
const AS_COMMONJS = 'Node took it for CommonJS. Name it .mjs, or put "type": "module" in package.json.';

/**
 * Node tells where an ES module's syntax is wrong only when the error ends a process, so another process meets it.
 * That one runs none of the user's code: all modules are parsed before the first runs, and the first one exits.
 */
async function parseElsewhere(file: string): Promise<string> {
  const { spawnSync } = await import('node:child_process');
  const source = `import 'data:text/javascript,process.exit()'; import ${JSON.stringify(pathToFileURL(file).href)};`;
  const flags = ['--input-type=module', '--eval', source];
  return spawnSync(process.execPath, flags, { encoding: 'utf8', timeout: PARSE_MS }).stderr ?? '';
}

/** Where the user's code threw while `file` was imported, or why, as a line for under the error's message. */
export async function whereThrown(error: unknown, file: string): Promise<string | undefined> {
  if (!(error instanceof Error)) return undefined;
  if (error.message.includes('import statement outside a module')) return AS_COMMONJS;
  const place =
    placeOf(error) ?? (error.cause instanceof SyntaxError ? placeIn(await parseElsewhere(file)) : undefined);
  return place && `at ${place}`;
}
