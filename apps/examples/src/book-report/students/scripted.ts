import { setTimeout as sleep } from 'node:timers/promises';
import type { Topic } from '../lesson.js';
import type { Student } from './student.js';

export interface Line {
  topic: Topic;
  /** A follow-up is spoken only if the coordinator probes. */
  followUp?: boolean;
  /** The second of the lesson at which the student has finished saying it. */
  at: number;
  text: string;
}

/** Speaks each line when it is asked for and its time has come, and passes on a question that has none. */
export function scriptedStudent(script: readonly Line[], speed: number): Student {
  const unspoken = new Set(script);
  let startedAt: number | undefined;
  return {
    async respond({ topic, probe }, signal) {
      startedAt ??= Date.now();
      const line = script.find((each) => each.topic === topic && Boolean(each.followUp) === probe);
      // Times count from the start, so that one delay on a busy machine does not push back all that follows.
      const wait = line ? startedAt + (line.at * 1000) / speed - Date.now() : 0;
      if (wait > 0) await sleep(wait, undefined, { signal }).catch(() => {});
      if (signal.aborted) return { kind: 'leave' };
      if (!line) return { kind: 'pass' };
      unspoken.delete(line);
      return { kind: 'answer', text: line.text };
    },
    finish: () => [...unspoken].filter(({ followUp }) => !followUp).map(({ text }) => text),
  };
}
