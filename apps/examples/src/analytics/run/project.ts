// The shop's project: a temporary folder, into which npm installs the analyst.
import { exec } from 'node:child_process';
import { copyFile, cp, mkdir, symlink, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

export const folderOf = (name: string): string =>
  dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));

async function npm(project: string, command: string): Promise<string> {
  // `npm run` would point its children at this repository.
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_/i.test(name));
  const env = { ...Object.fromEntries(inherited), npm_config_cache: join(project, '.npm') };
  const flags = '--offline --ignore-scripts --no-audit --no-fund --no-update-notifier';
  return (await promisify(exec)(`npm ${command} ${flags}`, { cwd: project, env })).stdout.trim();
}

/** Resolves with the path of the shop's module, and the name of the tarball that was installed beside it. */
export async function makeProject(project: string): Promise<{ shop: string; tarball: string }> {
  await mkdir(project);
  await writeFile(join(project, 'package.json'), JSON.stringify({ name: 'shop', private: true, type: 'module' }));
  await cp(new URL('../analyst-package', import.meta.url), join(project, '..', 'analyst'), { recursive: true });
  const tarball = await npm(project, 'pack ../analyst');
  // Its peers would need a registry, so they are linked from here.
  await npm(project, `install ./${tarball} --legacy-peer-deps`);
  for (const peer of ['troupe', 'zod']) await symlink(folderOf(peer), join(project, 'node_modules', peer), 'junction');
  const shop = join(project, 'shop.ts');
  await copyFile(new URL('../shop.ts', import.meta.url), shop);
  return { shop, tarball };
}
