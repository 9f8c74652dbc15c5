// Sets the clocks of a process, and of each of its threads, hours off.
const skewMs = Number(process.env.SKEW_MS);
const RealDate = Date;
globalThis.Date = class extends RealDate {
  constructor(...given) {
    super(...(given.length > 0 ? given : [RealDate.now() + skewMs]));
  }

  static now() {
    return RealDate.now() + skewMs;
  }
};
const { hrtime } = process;
const later = ([seconds, nanoseconds]) => [seconds + 86_400, nanoseconds];
process.hrtime = Object.assign((since) => (since ? hrtime(since) : later(hrtime())), { bigint: hrtime.bigint });
