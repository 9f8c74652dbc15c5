import { InputError } from '../../program/input-error.js';
import type { Data, Grade } from '../events.js';
import type { Topic } from '../lesson.js';
import type { Response, Student } from '../students/student.js';
import type { Timeline } from '../terminal/timeline.js';
import type { Floor } from './floor.js';
import type { Panel } from './start.js';

const KILL_BEFORE: Topic = 'theme';

export interface Stage {
  team: Panel;
  floor: Floor;
  student: Student;
  timeline: Timeline;
  /** Aborting it ends the lesson early. What was heard is still graded. */
  stop: AbortController;
}

type Question = Data<'question.asked'>;

/** Returns a function that resolves with the next question, or with nothing once the lesson is over. */
function questionsOf(team: Panel): () => Promise<Question | undefined> {
  const waiting: Question[] = [];
  let over = false;
  let failure: Error | undefined;
  let wake = (): void => {};
  team.subscribe('question.asked', ({ data }) => {
    waiting.push(data);
    wake();
  });
  team.subscribe('lesson.ended', () => {
    over = true;
    wake();
  });
  const fail = (error: Error): void => {
    failure = error;
    wake();
  };
  team.subscribe('troupe.agent.failed', ({ data }) => fail(new Error(`${data.agent} failed: ${data.reason}`)));
  // A wrong key or model name would fail every turn.
  team.subscribe('troupe.turn.ended', ({ data }) => data.outcome === 'failed' && fail(new InputError(data.reason)));
  team.closed.catch(fail);
  return async () => {
    while (waiting.length === 0 && !over && !failure) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
    if (failure) throw failure;
    return over ? undefined : waiting.shift();
  };
}

function say(team: Panel, { topic }: Question, response: Response): Promise<unknown> {
  if (response.kind === 'answer') return team.publish('answer.given', { topic, text: response.text });
  return team.publish(response.kind === 'pass' ? 'question.passed' : 'student.left');
}

/** The ask waits in the grader's mailbox, and whatever comes back from the kill answers it. */
async function killGrader({ team, timeline }: Stage): Promise<void> {
  await team.kill('grader');
  timeline.recovered(await team.ask('grader', 'grade.running'));
}

/** Carries the student's answers to the panel until the coordinator ends the lesson. */
export async function play(stage: Stage): Promise<Grade> {
  const { team, floor, student, stop } = stage;
  const nextQuestion = questionsOf(team);
  team.subscribe('observation.time', ({ data }) => data.secondsLeft === 0 && stop.abort());

  await floor.round(() => team.publish('lesson.started'));
  for (let question = await nextQuestion(); question; question = await nextQuestion()) {
    const asked = question;
    const kill = asked.topic === KILL_BEFORE && !asked.probe;
    const [response] = await Promise.all([
      student.respond(asked, stop.signal),
      kill && floor.withAgent('grader', () => killGrader(stage)),
    ]);
    await floor.round(() => say(team, asked, response));
  }

  // A rating that is still on its way counts too.
  await team.idle();
  return floor.withAgent('grader', () => team.ask('grader', 'grade.final'));
}
