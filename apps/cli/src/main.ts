#!/usr/bin/env node
import { CommanderError } from 'commander';
import { EXIT, Failure } from './failure.js';
import { createProgram } from './program.js';
import { complain, exitSoon, ignoreClosedPipes } from './terminal/output.js';

function report(error: unknown): number {
  // Commander has already printed its message, the help or the version.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  const failure = error instanceof Failure ? error : new Failure(EXIT.failed, String(error));
  complain(failure.message, failure.hint);
  return failure.exitCode;
}

ignoreClosedPipes();
const exitCode = await createProgram()
  .parseAsync()
  .then(() => EXIT.ok, report);
exitSoon(exitCode);
