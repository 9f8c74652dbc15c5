// Installs and builds whatever is missing or stale. It is plain JavaScript because it runs before any install.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = new URL('..', import.meta.url);
const stamp = new URL('node_modules/.troupe-lockfile-hash', root);

/**
 * Runs a command in the project's root, and shows its output only if it fails.
 * @param {string} command
 */
function run(command) {
  const env = { ...process.env, TURBO_TELEMETRY_DISABLED: '1' };
  const result = spawnSync(command, { cwd: fileURLToPath(root), env, shell: true, encoding: 'utf8' });
  if (result.status === 0) return;
  console.error(`\`${command}\` failed:\n${result.stdout}${result.stderr}`);
  process.exit(result.status ?? 1);
}

const lockfileHash = createHash('sha256')
  .update(readFileSync(new URL('package-lock.json', root)))
  .digest('hex');

if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== lockfileHash) {
  console.error('Installing dependencies…');
  // `npm pack --dry-run` hands its flag down, and needs a real install all the same.
  run('npm ci --dry-run=false --include=dev --ignore-scripts --no-audit --no-fund');
  writeFileSync(stamp, lockfileHash);
}
run('npx --no-install turbo run bundle');
