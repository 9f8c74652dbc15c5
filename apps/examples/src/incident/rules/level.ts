/** A `change` is a harmless line that tells of a deploy, a restart or the like. */
export type Level = 'error' | 'warning' | 'change' | 'info';

const NAMES: [Level, string][] = [
  ['error', 'EMERG|EMERGENCY|ALERT|CRIT|CRITICAL|FATAL|FTL|PANIC|SEVERE|ERROR|ERR'],
  ['warning', 'WARNING|WARN|WRN'],
  ['info', 'NOTICE|INFO|INFORMATION|INF|LOG|DEBUG|DBG|TRACE|FINE|VERBOSE'],
];
const BY_NAME = new Map(NAMES.flatMap(([level, names]) => names.split('|').map((name) => [name, level] as const)));
const ANY = [...BY_NAME.keys()].join('|');
const LOWER = ANY.toLowerCase();

/** A level in capitals, or in the brackets of nginx and Apache, or in lower case at the start or before a colon. */
export const LEVEL_WORD = new RegExp(
  String.raw`(?<![\w./=-])(${ANY})(?![\w./=-])|\[(?:\w*:)?(${LOWER})\]|^\W*(${LOWER})(?=[:\t])`,
);

const FAILURE =
  /(?<!\b(?:no|0|without) )(?<![\w./-])(?:errors?|fail(?:ed|ure)|fatal|panic|segfault|out of memory|oom-kill\w*|no space left)\b(?![=:] ?(?:0|null|nil|none)\b|[./-]\w)/i;
const TROUBLE = /\b(?:warning|timed out|refused|denied|unable to|cannot|could not|unreachable)\b/i;
const CHANGE =
  /\b(?:deploy(?:ed|ing)?|roll(?:ing|ed) (?:out|back)|(?:upgrad|restart|reload|migrat)(?:ed|ing)|shutting down|sigterm|failover)\b/i;

export const levelNamed = (name: string): Level | undefined => BY_NAME.get(name.toUpperCase());

/** syslog counts down from 7, and pino and bunyan up from 10. */
export function levelNumbered(number: number): Level {
  if (number < 10) return number <= 3 ? 'error' : number === 4 ? 'warning' : 'info';
  return number >= 50 ? 'error' : number >= 40 ? 'warning' : 'info';
}

export const levelOfStatus = (status: number): Level => (status >= 500 ? 'error' : status >= 400 ? 'warning' : 'info');

/** The level that a line declares stands. Only one that declares none is judged by its words. */
export function levelOf(declared: Level | undefined, message: string): Level {
  const level = declared ?? (FAILURE.test(message) ? 'error' : TROUBLE.test(message) ? 'warning' : 'info');
  return level === 'info' && CHANGE.test(message) ? 'change' : level;
}
