// For `node --import`, which each thread inherits. It writes the URL of every module that is imported to imports.txt.
import { register } from 'node:module';

const hooks = `
  import { appendFileSync } from 'node:fs';
  export function load(url, context, next) {
    appendFileSync('imports.txt', url + '\\n');
    return next(url, context);
  }
`;

register(`data:text/javascript,${encodeURIComponent(hooks)}`);
