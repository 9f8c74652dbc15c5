// The rules of decisions. Each returns the decision as it is afterwards, or throws.
import { type Decision, nameSchema, quote, TroupeError } from '@troupe/core';
import * as z from 'zod';

export const requestSchema = z.strictObject({
  id: nameSchema,
  question: z.string().min(1),
  options: z.array(z.string().min(1)).min(1).optional(),
  owner: nameSchema,
  details: z.unknown().optional(),
});

export const answerSchema = z.strictObject({ choice: z.string().min(1), by: nameSchema, note: z.string().optional() });

const refusal = (message: string) => new TroupeError('WORKSPACE_REFUSED', message);

export function requested(
  known: Decision | undefined,
  request: z.output<typeof requestSchema>,
  by: string,
  now: number,
): Decision {
  if (known) throw refusal(`There is a decision ${quote(known.id)} already. Give this one another id.`);
  return { ...request, requestedBy: by, requestedAt: now, status: 'open' };
}

export function decided(decision: Decision, answer: z.output<typeof answerSchema>, now: number): Decision {
  const { id, status, owner, options } = decision;
  const subject = `The decision ${quote(id)}`;
  if (status === 'made')
    throw refusal(`${subject} is made already: ${decision.by} chose ${quote(decision.choice)}, and that stands.`);
  if (status === 'withdrawn') throw refusal(`${subject} was withdrawn, so it needs no answer.`);
  if (answer.by !== owner) throw refusal(`${subject} is for ${quote(owner)} to make, not ${quote(answer.by)}.`);
  if (options && !options.includes(answer.choice)) {
    throw refusal(`${subject} has no option ${quote(answer.choice)}. Choose one of ${options.map(quote).join(', ')}.`);
  }
  return { ...decision, ...answer, status: 'made', closedAt: now };
}

export const withdrawn = (decision: Decision, now: number): Decision => ({
  ...decision,
  status: 'withdrawn',
  closedAt: now,
});
