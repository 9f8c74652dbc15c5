export type Task = () => void;

/** Tasks that run in their order: a thread's immediates, its timers that are due, or the messages on one port. */
export interface Lane {
  thread: Thread;
  tasks: Task[];
}

/** A thread of the simulated machine. To end one is to drop its tasks. */
export class Thread {
  readonly id: number;
  /** The main thread of its process. */
  readonly main: Thread;
  readonly workers: Thread[] = [];
  readonly immediates: Lane = { thread: this, tasks: [] };
  readonly timers: Lane = { thread: this, tasks: [] };
  /** The code that was running when it ended goes on to the end of its task, and nothing that it does may show. */
  alive = true;
  stalledUntil = 0;
  /** Called before and after each of its tasks. */
  onTurn: Task | undefined;
  /** What a worker does on `process.exit`: first on the thread itself, and then on the main one. */
  beforeExit: Task | undefined;
  afterExit: Task | undefined;

  constructor(id: number, main?: Thread) {
    this.id = id;
    this.main = main ?? this;
    main?.workers.push(this);
  }

  end(): void {
    this.alive = false;
    for (const worker of this.workers) worker.end();
  }
}
