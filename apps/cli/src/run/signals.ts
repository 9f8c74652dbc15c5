import { complain } from '../terminal/output.js';

/** Under `npx` or `npm run`, one Ctrl-C can arrive twice: from the terminal, and passed on by npm. */
const ECHO_MS = 300;

/** Dies of the signal, because `process.exit` would wait for a thread that is inside a blocking call. */
function dieNow(): void {
  process.removeAllListeners('SIGINT');
  process.kill(process.pid, 'SIGINT');
}

/** Resolves at the first Ctrl-C or SIGTERM. A Ctrl-C after that calls `beforeDying`, and ends the process at once. */
export function untilInterrupted(beforeDying?: () => void, doing = 'Closing the team.'): Promise<void> {
  return new Promise((resolve) => {
    let first: number | undefined;
    const listener = (signal: NodeJS.Signals): void => {
      if (first === undefined) {
        first = performance.now();
        if (signal === 'SIGINT') complain(`${doing} Press Ctrl-C again to exit at once.`);
        resolve();
      } else if (signal === 'SIGINT' && performance.now() - first > ECHO_MS) {
        beforeDying?.();
        dieNow();
      }
    };
    process.on('SIGINT', listener).on('SIGTERM', listener);
  });
}
