// Wrote the journals beside it, and is the pattern for those of a later format. Never write these again.
// Copy the folder into a project that has the packed release, and give it the URL of an empty NATS server.
import { spawnSync } from 'node:child_process';
import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import Database from 'libsql';
import { defineTeam, startTeam } from 'troupe';
import { moveTeam } from 'troupe/nats';

const [servers] = process.argv.slice(2);

function play(...args) {
  rmSync('team', { recursive: true, force: true });
  const { signal } = spawnSync(process.execPath, ['history.js', ...args], { stdio: 'inherit', timeout: 120_000 });
  if (signal !== 'SIGKILL') throw new Error('The history did not come to its end.');
  return JSON.parse(readFileSync('facts.json', 'utf8'));
}

function keep(dir, file) {
  new Database(`${dir}/journal.db`).exec('PRAGMA wal_checkpoint(TRUNCATE)');
  copyFileSync(`${dir}/journal.db`, file);
}

async function streamsOf(team) {
  const connection = await connect({ servers });
  const { streams } = await jetstreamManager(connection);
  const dumps = [];
  for (const name of [`troupe-log-${team}`, `troupe-pages-${team}`]) {
    const { config, state } = await streams.info(name);
    const messages = [];
    for (let seq = 1; seq <= state.last_seq; seq++) {
      const message = await streams.getMessage(name, { seq });
      messages.push(message && { subject: message.subject, text: message.string() });
    }
    dumps.push({ config, messages });
  }
  await connection.close();
  return dumps;
}

const dir = play();
keep('team', 'journal.db');
const nats = play(servers);
writeFileSync('streams.json', `${JSON.stringify(await streamsOf('library'), null, 1)}\n`);
writeFileSync('facts.json', `${JSON.stringify({ dir, nats }, null, 2)}\n`);

await (await startTeam(defineTeam({ name: 'annex', children: [] }), { dir: 'annex' })).close();
await moveTeam({ dir: 'annex', to: { servers } });
keep('annex', 'moved.db');
