import { createRequire, register } from 'node:module';
import { fileURLToPath } from 'node:url';
import { MessageChannel, receiveMessageOnPort } from 'node:worker_threads';

const OWN_FOLDER = fileURLToPath(new URL('.', import.meta.url));

const isUsers = (file: string) => !file.startsWith(OWN_FOLDER) && !/[\\/]node_modules[\\/]/.test(file);

/** Tells of the user's files as this thread imports them. The function that it returns tells of any that are left. */
export function traceImports(tell: (files: string[]) => void): () => void {
  const { port1, port2 } = new MessageChannel();
  register('./import-hooks.js', import.meta.url, { data: port2, transferList: [port2] });
  const told = new Set<string>();
  function flush(...urls: string[]): void {
    for (let next = receiveMessageOnPort(port1); next; next = receiveMessageOnPort(port1)) urls.push(next.message);
    const imported = urls.filter((url) => url.startsWith('file:///')).map((url) => fileURLToPath(url));
    // The hooks do not see `require`.
    const required = Object.keys(createRequire(import.meta.url).cache);
    const files = [...imported, ...required].filter((file) => isUsers(file) && !told.has(file));
    for (const file of files) told.add(file);
    if (files.length > 0) tell(files);
  }
  port1.on('message', flush).unref();
  return flush;
}
