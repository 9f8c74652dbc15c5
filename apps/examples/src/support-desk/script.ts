// What stands in for Claude when there is no key. It is a few fixed rules, and says so in each answer.
import type { ModelRequest, ModelResponse } from 'troupe/testing';

const ORDER = /\b[A-Z]-\d+\b/g;
const DAMAGE = /\b(broke|broken|cracked|damaged|never arrived|smoke|sparks)\b/i;

const call = (name: string, input: object): ModelResponse => ({ calls: [{ name, input }] });
const conclude = (outcome: string, reason: string): ModelResponse => call('give_verdict', { outcome, reason });

/** Events and results reach a model between two tags, each on a line of its own. */
const bodiesOf = (text: string): string[] => text.split('\n').filter((line) => !/^<\/?troupe-/.test(line));

export function script({ messages, results: [result] }: ModelRequest): ModelResponse {
  const blocks = messages.flatMap(({ content }) => content);
  const said = blocks.flatMap(({ type, text }) => (type === 'text' ? bodiesOf(text) : []));
  // The ticket's own name may look like an order's.
  const words = said.map((line) => line.replace(/^{"ticket":"[^"]*"/, '')).join(' ');
  const order = words.match(ORDER)?.at(-1);
  if (!result) return order ? call('look_up_order', { order }) : conclude('needs-more', 'Which order is this about?');

  const body = bodiesOf(result.text).join(' ');
  if (result.name === 'give_verdict') {
    return `[scripted model] Thank you for writing. ${blocks.findLast(({ type }) => type === 'tool_use')?.input.reason}`;
  }
  if (result.name === 'refund') {
    if (result.failed) return conclude('declined', `We cannot refund order ${order}.`);
    return conclude('refunded', `We have refunded $${JSON.parse(body).refundedCents / 100} for order ${order}.`);
  }
  if (result.failed) return conclude('needs-more', `We cannot find order ${order}. Would you check its number?`);
  const { item, cents, refundedCents } = JSON.parse(body);
  if (refundedCents) return conclude('answered', `Order ${order} has been refunded already.`);
  if (DAMAGE.test(words)) return call('refund', { order, cents });
  return conclude('answered', `Order ${order} is a ${item} for $${cents / 100}. What is wrong with it?`);
}
