import { userPath } from '../../program/command-line.js';
import type { Screen } from '../../program/screen.js';
import { plural } from '../../program/text.js';
import { TOPICS } from '../lesson.js';
import { readAnswersFile } from '../students/answers-file.js';
import { liveStudent } from '../students/live.js';
import { SAMPLE } from '../students/sample.js';
import { scriptedStudent } from '../students/scripted.js';
import type { Student } from '../students/student.js';
import type { Staging } from '../team.js';

/** A model's answers take seconds, which at the usual speed would use up the lesson. */
export const SPEED = { usual: 20, withModel: 5 };
const SECONDS_PER_WRITTEN_ANSWER = 22;

/** Who gives the report, and the pace that suits them. */
export interface Cast {
  student: Student;
  staging: Staging;
  description: string;
}

export function sampleCast(speed: number): Cast {
  return {
    student: scriptedStudent(SAMPLE, speed),
    staging: { speed, slowOn: 'setting' },
    description: 'This is a sample. Try your own: npm start -- answers.txt or npm start -- --live',
  };
}

export async function fileCast(file: string, speed: number): Promise<Cast> {
  const { answers, headings } = await readAnswersFile(userPath(file));
  const script = answers.map((answer) => ({
    ...answer,
    at: TOPICS.indexOf(answer.topic) * SECONDS_PER_WRITTEN_ANSWER,
  }));
  const unanswered = TOPICS.filter((topic) => !answers.some((answer) => answer.topic === topic));
  const notes = [`Read ${plural(answers.length, 'answer')} from ${file}.`];
  if (unanswered.length > 0) notes.push(`There is none for: ${unanswered.join(', ')}.`);
  if (headings.length > 0) notes.push(`Taken as headings and not graded: line ${headings.join(', ')}.`);
  return { student: scriptedStudent(script, speed), staging: { speed }, description: notes.join(' ') };
}

export function liveCast(screen: Screen, interrupt: () => void): Cast {
  return {
    student: liveStudent(screen, interrupt),
    staging: { speed: 1 },
    description: 'Type each answer on one line and press Enter. Ctrl-D or Ctrl-C ends the lesson early.',
  };
}
