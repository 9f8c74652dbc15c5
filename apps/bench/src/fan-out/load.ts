export const TROUPE_TRIAL = new URL('troupe-trial.js', import.meta.url);

// V8 compiles the handlers again once the sums outgrow a small integer, so the warm-up has to get past that.
export const HANDLER_LOAD = { agents: 100, lap: 20_000, warmUpMs: 2000, timedMs: 2000 };
