import { Option } from 'commander';

const LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'] as const;

export type LogLevel = (typeof LEVELS)[number];

export const logLevelFlag = (): Option =>
  new Option('--log-level <level>', 'the least level to log').choices(LEVELS).default('info');
