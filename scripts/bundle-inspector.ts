// Builds the inspector as one page that loads nothing else.
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';

const source = join('apps', 'inspector', 'src');

async function noticeOf(folder: string): Promise<string> {
  const { name, version, repository } = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));
  const licence = (await readdir(folder)).find((file) => file.startsWith('LICENSE')) as string;
  const text = await readFile(join(folder, licence), 'utf8');
  return `${name} ${version}, whose source is at ${repository.url ?? repository}\n\n${text}`;
}

export async function bundleInspector(): Promise<void> {
  const worker = await readFile(join('node_modules', 'elkjs', 'lib', 'elk-worker.min.js'), 'utf8');
  const { outputFiles, metafile } = await build({
    entryPoints: [join(source, 'main.tsx'), join(source, 'styles', 'page.css')],
    outdir: 'dist',
    bundle: true,
    minify: true,
    format: 'iife',
    target: 'es2023',
    define: { ELK_WORKER: JSON.stringify(worker) },
    metafile: true,
    write: false,
  });
  const output = (extension: string) => outputFiles.find(({ path }) => path.endsWith(extension))?.text as string;
  // esbuild escapes `</script`, but not the comment opener, after which a browser may miss the script's end.
  const script = output('.js').replaceAll('<!--', '\\x3C!--');
  const parts: Record<string, string> = { style: output('.css'), script };
  const shell = await readFile(join(source, 'page.html'), 'utf8');
  const page = shell.replaceAll(/<(style|script)><\/\1>/g, (_, tag: string) => `<${tag}>${parts[tag]}</${tag}>`);
  await writeFile(join('dist', 'inspector.html'), page);

  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  const notices = await Promise.all([...new Set(folders)].sort().map(noticeOf));
  await writeFile(join('dist', 'inspector.LICENSE'), notices.join(`\n${'-'.repeat(80)}\n\n`));
}
