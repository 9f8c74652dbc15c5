// esbuild's errors and warnings, in terms of what a user of `troupe build` can do.
import { relative } from 'node:path';
import type { Message } from 'esbuild';
import { EXIT, Failure } from '../failure.js';
import { counted } from '../views/words.js';
import { packageAt, type Stray } from './sources.js';

const placeOf = ({ location }: Message) => (location ? `${location.file}:${location.line}: ` : '');

function explain(error: Message, team: string): [string, string?] {
  const { text, location } = error;
  if (/^No matching export .* for import "default"/.test(text) && location?.file.endsWith('troupe-build')) {
    const example = "export default defineTeam({ name: 'my-team', children: [agent] })";
    return [`${relative('', team)} has no default export.`, `Write: ${example}`];
  }
  const said = `${placeOf(error)}${text}`;
  if (text.includes('".node" files')) {
    const owner = packageAt(`/${location?.file}`) ?? "'*.node'";
    return [said, `A native addon cannot go into a build. Add --external ${owner}`];
  }
  const [, missing] = /^Could not resolve "([^./].*)"/.exec(text) ?? [];
  if (missing) return [said, `Install it, or add --external ${missing} if it is there where the team runs.`];
  // The first line of a module has had something put before it.
  return [
    said,
    location?.lineText
      .replace(/^var __troupeMeta = .*?\);/, '')
      .trim()
      .slice(0, 200),
  ];
}

export function failureOf([first, ...others]: Message[], team: string): Failure {
  const [said, hint] = explain(first as Message, team);
  return new Failure(
    EXIT.failed,
    others.length > 0 ? `${said} (and ${counted(others.length, 'more error')})` : said,
    hint,
  );
}

function aboutStray(stray: Stray): string {
  if ('package' in stray) {
    return `${stray.package} may look for files of its own, which the build lacks. If so, add --external ${stray.package}`;
  }
  const { file, line, name } = stray;
  return `${relative('', file)}:${line}: ${name} now stands for the built file. Put what it looks for beside that.`;
}

/** What esbuild thinks of the style of a dependency is of no use to a user, and is left out. */
export function warningsOf(warnings: readonly Message[], strays: readonly Stray[]): string[] {
  const told = warnings.flatMap((warning) => {
    const owner = packageAt(`/${warning.location?.file}`);
    if (!owner) return `${placeOf(warning)}${warning.text}`;
    return warning.id.startsWith('unsupported-') ? aboutStray({ package: owner }) : [];
  });
  return [...new Set([...told, ...strays.map(aboutStray)])].sort();
}
