import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const loaders = new Map<string | undefined, Promise<void>>();

function nearestConfig(folder: string): string | undefined {
  const file = join(folder, 'tsconfig.json');
  if (existsSync(file)) return file;
  return dirname(folder) === folder ? undefined : nearestConfig(dirname(folder));
}

/** By itself tsx reads the working folder's, which in a monorepo or under a service manager is not the module's. */
function configFor(url: string): string | undefined {
  if (process.env.TSX_TSCONFIG_PATH) return undefined;
  const own = nearestConfig(dirname(fileURLToPath(url)));
  return own === nearestConfig(process.cwd()) ? undefined : own;
}

async function register(tsconfig: string | undefined): Promise<void> {
  const [esm, cjs] = await Promise.all([import('tsx/esm/api'), import('tsx/cjs/api')]);
  esm.register({ tsconfig });
  // Under a package.json without `"type": "module"`, a `.ts` file is loaded as CommonJS. That loader has no such option.
  if (tsconfig) process.env.TSX_TSCONFIG_PATH = tsconfig;
  try {
    cjs.register();
  } finally {
    if (tsconfig) delete process.env.TSX_TSCONFIG_PATH;
  }
}

/** Makes this thread able to import a TypeScript module, with the path aliases of the tsconfig.json nearest to it. */
export function loadTypeScriptFor(url: string): Promise<void> {
  const tsconfig = configFor(url);
  const loader = loaders.get(tsconfig) ?? register(tsconfig);
  loaders.set(tsconfig, loader);
  return loader;
}
