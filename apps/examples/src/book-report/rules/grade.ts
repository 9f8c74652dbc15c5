import type { Grade } from '../events.js';
import { TOPICS, type Topic } from '../lesson.js';

type Ratings = Grade['ratings'];

const LETTERS = [
  [2.7, 'A'],
  [2.2, 'B'],
  [1.6, 'C'],
  [1, 'D'],
] as const;

/** A topic scores its best rating, so a good follow-up makes up for a thin first answer. */
function gradeOver(topics: readonly Topic[], ratings: Ratings): Grade {
  const best = topics.map((topic) => Math.max(0, ...ratings.filter((r) => r.topic === topic).map((r) => r.rating)));
  const mean = best.reduce((sum, each) => sum + each, 0) / Math.max(1, topics.length);
  const score = Math.round(mean * 10) / 10;
  return { letter: LETTERS.find(([least]) => score >= least)?.[1] ?? 'F', score, ratings };
}

/** The grade over the topics rated so far. */
export function runningGrade(ratings: Ratings): Grade {
  return gradeOver([...new Set(ratings.map(({ topic }) => topic))], ratings);
}

/** The grade over all the topics. One that was never answered scores 0. */
export function finalGrade(ratings: Ratings): Grade {
  return gradeOver(TOPICS, ratings);
}
