const controller = new AbortController();

/** Aborted by Ctrl-C or SIGTERM, so that the running trial is ended and its folder removed before the process exits. */
export const interruption: AbortSignal = controller.signal;

for (const signal of ['SIGINT', 'SIGTERM']) {
  process.on(signal, () => controller.abort(new Error(`Interrupted by ${signal}.`)));
}
