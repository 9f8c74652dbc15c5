// An ask's `output` option: its schema travels in the event's data, and the reply is checked against it.
import { conform, TroupeError, type Untyped } from '@troupe/core';
import type { ZodType } from 'zod';

export function askingFor(output: ZodType | undefined, data: unknown): unknown {
  if (!output) return data;
  const outputSchema = output.toJSONSchema({ io: 'input', unrepresentable: 'any' });
  const isObject = data === undefined || (typeof data === 'object' && data !== null && !Array.isArray(data));
  if (isObject && outputSchema.type === 'object') return { ...data, outputSchema };
  const rule = isObject ? '`output` must describe an object: wrap it in z.object' : 'its data must be an object';
  throw new TroupeError('INVALID_OPTIONS', `The ask with \`output\` is refused, because ${rule}.`);
}

export function withOutput(output: ZodType | undefined, from: string, reply: Untyped): Untyped {
  if (!output) return reply;
  const subject = `The reply of "${from}"`;
  return { ...reply, output: conform(output, reply?.output, { code: 'INVALID_REPLY', subject, root: 'output' }) };
}
