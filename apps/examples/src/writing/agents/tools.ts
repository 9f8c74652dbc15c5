import { tool } from 'troupe/claude';
import { z } from 'zod';
import { type Library, readLibrary } from '../library/folder.js';
import { findingsOn } from '../rules/check.js';
import { ARTICLE, type Draft, draftSchema, sourcesOf } from '../rules/draft.js';
import { search } from '../rules/search.js';

const PAGE = 20;

/** For an agent whose tools look into the documents. */
export const withLibrary = {
  input: z.object({ folder: z.string() }),
  resources: { open: ({ input }: { input: { folder: string } }) => readLibrary(input.folder) },
};

const pageOf = <Item>(items: readonly Item[], skip: number) => ({
  total: items.length,
  page: items.slice(skip, skip + PAGE),
});

const skip = z.int().nonnegative().default(0).describe(`How many to pass over. A page holds ${PAGE}.`);

export const list_documents = tool<{ skip: number }, Library>({
  description: "Names the author's documents.",
  input: z.object({ skip }),
  idempotent: true,
  run: ({ skip }, { self }) => pageOf(self.resources.documents, skip),
});

export const search_documents = tool<{ query: string; skip: number }, Library>({
  description:
    'Finds the passages that share words with a query, the best first. It knows no synonyms, so try several.',
  input: z.object({ query: z.string().min(1), skip }),
  idempotent: true,
  maxResultChars: 250_000,
  run({ query, skip }, { self }) {
    return pageOf(search(self.resources.passages, query), skip);
  },
});

export const read_document = tool<{ name: string; skip: number }, Library>({
  description: "Reads a document's passages in order. Given a source such as heat.md:7-9, it reads only that passage.",
  input: z.object({ name: z.string(), skip }),
  idempotent: true,
  maxResultChars: 250_000,
  run({ name, skip }, { self }) {
    const passages = self.resources.passages.filter(({ document, source }) => name === document || name === source);
    if (passages.length === 0) throw new Error(`The documents hold no ${JSON.stringify(name)}. See list_documents.`);
    return pageOf(passages, skip);
  },
});

export const save_draft = tool<Draft>({
  description: `Puts the whole draft on the board as the next version of the artifact "${ARTICLE}", with its sources.`,
  input: draftSchema,
  idempotent: true,
  async run(draft, { self: { workspace } }) {
    const made = await workspace.decisions({ status: 'made' });
    if (!made.some(({ kind }) => kind === 'question')) {
      throw new Error('The author has not chosen the angle. Tell the strategist to ask, holding your task.');
    }
    const before = await workspace.readArtifact(ARTICLE);
    const sources = [{ artifact: 'outline' }, ...sourcesOf(draft)];
    const { version } = await workspace.writeArtifact({
      name: ARTICLE,
      content: draft,
      version: before?.version,
      sources,
    });
    return { version };
  },
});

export const check_draft = tool<Record<string, never>, Library>({
  description:
    "Checks the newest draft's citations, quotations and figures against the documents, and lists the faults.",
  idempotent: true,
  async run(_, { self }) {
    const draft = draftSchema.safeParse((await self.workspace.readArtifact(ARTICLE))?.content);
    if (!draft.success) return { findings: ['There is no draft in the form that save_draft takes.'] };
    return { findings: findingsOn(draft.data, self.resources.passages) };
  },
});
