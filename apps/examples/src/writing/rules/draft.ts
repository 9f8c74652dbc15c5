import { z } from 'zod';

/** The name of the draft on the board, and the id of the task to write it. */
export const ARTICLE = 'article';

const paragraph = z.object({
  text: z.string().min(1).describe('Plain prose, with no Markdown and no citation marks.'),
  citations: z
    .array(
      z.object({
        source: z.string().min(1).describe('Exactly as the evidence gives it, such as notes/heat.md:7-9.'),
        quote: z.string().min(1).describe('The words of that passage that bear the paragraph out, copied exactly.'),
      }),
    )
    .describe('The passages that the paragraph rests on.'),
});

export const draftSchema = z.object({
  title: z.string().min(1),
  lead: paragraph.describe('The opening paragraph.'),
  sections: z.array(z.object({ heading: z.string().min(1), paragraphs: z.array(paragraph).min(1) })),
});

export type Draft = z.infer<typeof draftSchema>;
export type Paragraph = Draft['lead'];

export function paragraphsOf({ lead, sections }: Draft): Paragraph[] {
  return [lead, ...sections.flatMap(({ paragraphs }) => paragraphs)];
}

export function sourcesOf(draft: Draft): string[] {
  return [...new Set(paragraphsOf(draft).flatMap(({ citations }) => citations.map(({ source }) => source)))];
}
