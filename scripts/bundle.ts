// Builds the one package that users install from the private workspaces.
import { execSync } from 'node:child_process';
import { chmod, copyFile, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };

const types = join('dist', 'types');

await rm('dist', { recursive: true, force: true });

// The output is flat, so that any chunk finds a thread's entry, such as `host.js`, beside itself.
const common: BuildOptions = {
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
};
const external = [manifest.name, ...Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies })];

// Importing zod reads a hundred files, which was half the cost of starting a thread. So the part of it that checks
// Troupe's own options is bundled, and only a thread whose agents have schemas loads the user's copy.
await build({
  ...common,
  entryPoints: {
    index: 'packages/troupe/src/index.ts',
    claude: 'packages/claude/src/index.ts',
    testing: 'packages/testing/src/index.ts',
    'stand-ins': 'packages/testing/src/stand-ins/thread.ts',
    host: 'packages/runtime/src/host/main.ts',
    cli: 'apps/cli/src/main.ts',
  },
  external: external.filter((name) => name !== 'zod'),
});
await copyFile(new URL('LICENSE', import.meta.resolve('zod/package.json')), join('dist', 'zod.LICENSE'));
await build({ ...common, entryPoints: { gateway: 'packages/claude/src/gateway/main.ts' }, external });
await chmod(join('dist', 'cli.js'), 0o755);

execSync('tsc -p scripts/tsconfig.declarations.json', { stdio: 'inherit' });

// Users have no `@troupe/*` packages, so declarations must reach one another by path.
for (const name of await readdir(types, { recursive: true })) {
  if (!name.endsWith('.d.ts')) continue;
  const file = join(types, name);
  const toRoot = relative(dirname(file), types).replaceAll(sep, '/');
  const text = await readFile(file, 'utf8');
  const byPath = (_: string, folder: string, entry = '/index') => `'${toRoot}/${folder}/src${entry}.js'`;
  await writeFile(file, text.replaceAll(/['"]@troupe\/(\w+)(\/[\w/-]+)?['"]/g, byPath));
}
