import type { Logger } from 'pino';
import type { Nats } from './connection.js';

/** Logs each loss and return of the connection. The function that it returns says what is wrong now, if anything. */
export function followOutages({ connection, where }: Nats, log: Logger): () => string | undefined {
  let outage: string | undefined;
  void (async () => {
    for await (const { type } of connection.status()) {
      if (type === 'disconnect' && !outage) {
        outage = `Lost the connection to ${where}. The team waits for it to come back.`;
        log.warn(outage);
      } else if (type === 'reconnect') {
        outage = undefined;
        log.info(`Connected to ${where} again.`);
      }
    }
  })();
  return () => outage;
}
