import type { ModelRequest, ModelResponse } from 'troupe/testing';
import type { ModelFault } from './deck.js';
import type { Evidence } from './evidence.js';
import type { Job } from './team/protocol.js';

const EVENT = /^<troupe-event type="job\.heavy".*\n(.*)/;

function read({ messages }: ModelRequest) {
  const blocks = messages.flatMap(({ content }) => content);
  const jobs = blocks.flatMap(({ text = '' }): Job[] => JSON.parse(`[${EVENT.exec(text)?.[1] ?? ''}]`));
  const succeeded = new Set(blocks.flatMap((block) => (block.is_error ? [] : (block.tool_use_id ?? []))));
  const calls = blocks.filter(({ type }) => type === 'tool_use');
  const called = (tool: string, job: Job) =>
    calls.filter(({ name, input }) => name === tool && JSON.parse(input.job).n === job.n);
  return {
    jobs,
    unpaid: jobs.filter((job) => called('pay', job).length === 0),
    unbooked: jobs.filter((job) => !called('book', job).some(({ id }) => succeeded.has(id))),
  };
}

/** The model pays each job once, and books it until that succeeds. It fails in the ways that `faults` lists. */
export class Model {
  readonly faults: ModelFault[] = [];
  struck = 0;
  readonly #evidence: Evidence;
  /** By their first job, the conversations whose last request failed. Their waits would double with another. */
  readonly #spared = new Set<number | undefined>();

  constructor(evidence: Evidence) {
    this.#evidence = evidence;
  }

  readonly script = (request: ModelRequest): ModelResponse => {
    const { jobs, unpaid, unbooked } = read(request);
    this.#evidence.requests.push(jobs.map(({ n }) => n));
    const call = (name: string) => (job: Job) => ({ name, input: { job: JSON.stringify(job) } });
    const reply = { text: 'Very well.', calls: [...unpaid.map(call('pay')), ...unbooked.map(call('book'))] };
    if (request.signal.aborted || this.#spared.delete(jobs[0]?.n)) return reply;
    // A turn that fails after its tools have run has both an effect and a dead letter, as documented.
    const fault = this.#take((each) => each !== '400' || unpaid.length > 0);
    if (fault === undefined) return reply;
    if (fault === 'overloaded' || fault === 'disconnect') {
      this.#spared.add(jobs[0]?.n);
      return { ...reply, breakOff: fault };
    }
    if (fault === '400') for (const { n } of unpaid) this.#evidence.refusedByModel.add(n);
    return { error: { status: Number(fault), headers: { 'retry-after-ms': 5 } } };
  };

  #take(fits: (fault: ModelFault) => boolean): ModelFault | undefined {
    const at = this.faults.findIndex(fits);
    if (at < 0) return undefined;
    this.struck++;
    return this.faults.splice(at, 1)[0];
  }
}
