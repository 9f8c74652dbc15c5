// The shop's database, which stands for yours. The client is SQLite in WebAssembly, because it runs in an agent's
// thread: a native one may abort the whole process when that thread is ended.
import { rmSync } from 'node:fs';
import sqlite from 'node-sqlite3-wasm';

export interface Order {
  id: string;
  item: string;
  cents: number;
  refundedCents: number | null;
}

export type Shop = ReturnType<typeof openShop>;

const SCHEMA = `
  PRAGMA locking_mode = EXCLUSIVE;
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, item TEXT NOT NULL, cents INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS refunds (orderId TEXT PRIMARY KEY, cents INTEGER NOT NULL, key TEXT NOT NULL);`;

/** Made-up orders: A-1 to A-5000 are mugs, and B-1 to B-5000 are lamps. */
const SAMPLE = `
  WITH RECURSIVE numbers (n) AS (SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM orders) UNION ALL SELECT n + 1 FROM numbers LIMIT 5000)
  INSERT INTO orders SELECT 'A-' || n, 'mug', 1800 FROM numbers UNION ALL SELECT 'B-' || n, 'lamp', 24000 FROM numbers`;

export function openShop(file: string) {
  // This client's lock is a folder, which outlasts a crash. One agent opens the file, and Troupe runs one of it at a
  // time, so a lock that is found here has no holder.
  rmSync(`${file}.lock`, { recursive: true, force: true });
  const database = new sqlite.Database(file);
  database.exec(`${SCHEMA} ${SAMPLE}`);

  function order(id: string): Order {
    const query = `SELECT id, item, orders.cents, refunds.cents AS refundedCents
      FROM orders LEFT JOIN refunds ON orderId = id WHERE id = ?`;
    const found = database.get(query, [id]) as Order | null;
    if (!found) throw new Error(`There is no order ${id}.`);
    return found;
  }

  /** An order has one refund. A repeat with the same `key` is told of that one, and any other is refused. */
  function refund(id: string, cents: number, key: string): { refundedCents: number } {
    if (cents > order(id).cents) throw new Error(`That is more than was paid for order ${id}.`);
    database.run('INSERT INTO refunds VALUES (?, ?, ?) ON CONFLICT DO NOTHING', [id, cents, key]);
    const paid = database.get('SELECT key FROM refunds WHERE orderId = ?', [id]);
    if (paid?.key !== key) throw new Error(`Order ${id} has been refunded already.`);
    return { refundedCents: cents };
  }

  return { order, refund, close: () => database.close() };
}
