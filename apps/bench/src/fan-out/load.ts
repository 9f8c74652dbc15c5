export const TROUPE_TRIAL = new URL('troupe-trial.js', import.meta.url);

export const HANDLER_LOAD = { agents: 100, lap: 20_000, warmUpMs: 500, timedMs: 1200 };
