import { InputError } from '../../program/input-error.js';
import { readLibrary } from '../library/folder.js';
import { findingsOn } from '../rules/check.js';
import { ARTICLE, draftSchema } from '../rules/draft.js';
import { markdownOf } from '../rules/markdown.js';
import { writeNew } from './article-file.js';
import type { Commission } from './commission.js';
import type { Writers } from './start.js';

const SCRIPTED = 'Put together by a scripted model, not by Claude. It picks and quotes passages by their words.';

/** Writes the article. A model's approval proves nothing, so it is checked again, and says so if it falls short. */
export async function deliver({ workspace }: Writers, { folder, model }: Commission, out: string) {
  const artifact = await workspace.readArtifact(ARTICLE);
  const draft = draftSchema.safeParse(artifact?.content);
  if (!artifact || !draft.success) throw new InputError('The team called the article done, but saved no draft.');
  const doubts = findingsOn(draft.data, (await readLibrary(folder)).passages);
  const review = (await workspace.task(ARTICLE)).reviews.at(-1);
  if (review?.verdict !== 'approve' || review.time < artifact.time)
    doubts.push('The editor did not approve this version.');
  if (!(await workspace.decisions({ status: 'made' })).some(({ kind }) => kind === 'question')) {
    doubts.push('The author did not choose the angle.');
  }
  const notices = [model ? `Written by ${model}.` : SCRIPTED, ...doubts.map((doubt) => `Unverified: ${doubt}`)];
  return { path: await writeNew(out, markdownOf(draft.data, notices)), doubts };
}
