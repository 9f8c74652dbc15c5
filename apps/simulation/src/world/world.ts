import { setImmediate as afterMicrotasks } from 'node:timers';
import { Random } from './random.js';
import { type Lane, type Task, Thread } from './thread.js';

export const EPOCH = Date.UTC(2030, 0, 1);
const TURNS_AT_ONCE = 64;

export interface Timer {
  due: number;
  thread: Thread;
  /** Absent once it is cancelled. */
  task: Task | undefined;
}

/** The one that is running. The stand-ins for Node's modules have no other way to it. */
export let world: World;

/** One seed's machine: its threads, its clock, and the scheduler that picks which task runs next. */
export class World {
  readonly random: Random;
  /** It belongs to no process, so it outlives every crash. */
  readonly outside = new Thread(0);
  readonly files = new Map<string, string>();
  /** Milliseconds since `EPOCH`. */
  now = 0;
  thread = this.outside;
  tasks = 0;
  readonly #lanes: Lane[] = [];
  /** The one that is due first is last. */
  readonly #timers: Timer[] = [];
  /** How likely a lane is to go on. High values make long batches, and low ones fine interleavings. */
  readonly #persistence: number;
  readonly #msPerReading: number;
  #last: Lane | undefined;
  #threads = 0;
  #stopped = false;

  constructor(seed: number) {
    this.random = new Random(seed);
    this.#persistence = this.random.pick([0, 0.5, 0.9]);
    this.#msPerReading = this.random.pick([0.001, 0.05, 1]);
    world = this;
  }

  newThread(main?: Thread): Thread {
    return new Thread(++this.#threads, main);
  }

  /** Code takes no time here, so reading the fine clock does. That is what ends a host's slice. */
  readClock(): number {
    this.now += this.#msPerReading * this.random.next();
    return this.now;
  }

  post(lane: Lane, task: Task): void {
    if (lane.thread.alive && lane.tasks.push(task) === 1) this.#lanes.push(lane);
  }

  after(ms: number, task: Task, thread = this.thread): Timer {
    const timer = { due: this.now + ms, thread, task };
    const timers = this.#timers;
    let at = timers.length;
    for (; at > 0 && (timers[at - 1] as Timer).due <= timer.due; at--) timers[at] = timers[at - 1] as Timer;
    timers[at] = timer;
    return timer;
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  stall(thread: Thread, ms: number): void {
    thread.stalledUntil = Math.max(thread.stalledUntil, this.now + ms);
    this.after(ms, () => {}, this.outside);
  }

  /** Ends a worker as `process.exit` does. */
  exit(thread: Thread): void {
    thread.beforeExit?.();
    thread.end();
    if (thread.afterExit) this.post(thread.main.immediates, thread.afterExit);
  }

  stop(): void {
    this.#stopped = true;
  }

  /** Runs tasks until it is stopped, or has none. The promise jobs that a task sets off run as part of it. */
  run(afterTask: Task, onThrow: (error: unknown) => void): Promise<void> {
    return new Promise((resolve) => {
      let booked = 0;
      let over = false;
      const turn = (): void => {
        if (over) return;
        if (--booked === 0) book();
        this.thread.onTurn?.();
        afterTask();
        const lane = this.#stopped ? undefined : this.#choose();
        over = !lane;
        if (lane) this.#take(lane, onThrow);
        else resolve();
      };
      // Node runs promise jobs between two immediates, and booking many at once spares a system call for each.
      const book = (): void => {
        for (; booked < TURNS_AT_ONCE; booked++) afterMicrotasks(turn);
      };
      book();
    });
  }

  #take(lane: Lane, onThrow: (error: unknown) => void): void {
    const task = lane.tasks.shift() as Task;
    if (lane.tasks.length === 0) this.#lanes.splice(this.#lanes.indexOf(lane), 1);
    this.thread = lane.thread;
    this.#last = lane;
    this.tasks++;
    try {
      lane.thread.onTurn?.();
      task();
    } catch (error) {
      onThrow(error);
    }
  }

  #choose(): Lane | undefined {
    for (;;) {
      this.#ring();
      const ready = this.#lanes.filter(({ thread }) => thread.alive && thread.stalledUntil <= this.now);
      if (ready.length === 1) return ready[0];
      if (ready.length > 1) {
        const goesOn = this.random.chance(this.#persistence) && ready.includes(this.#last as Lane);
        return goesOn ? this.#last : this.random.pick(ready);
      }
      const next = this.#timers.at(-1);
      if (!next) return undefined;
      this.now = next.due;
    }
  }

  #ring(): void {
    while ((this.#timers.at(-1)?.due ?? Number.POSITIVE_INFINITY) <= this.now) {
      const timer = this.#timers.pop() as Timer;
      if (timer.task) this.post(timer.thread.timers, () => timer.task?.());
    }
  }
}
