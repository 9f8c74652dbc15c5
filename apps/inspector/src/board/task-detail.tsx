import { Facts } from '../parts/facts.js';
import { dateAndTime } from '../parts/format.js';
import { Json } from '../parts/json.js';
import { Pill } from '../parts/pill.js';
import type { Task } from './plan.js';

function inWords(blocker: Task['blockers'][number]): string {
  if ('task' in blocker) return `${blocker.task}, which is ${blocker.status}`;
  return 'decision' in blocker ? `a decision by ${blocker.owner}` : `${blocker.reason}, says ${blocker.by}`;
}

export function TaskDetail({ task, onClose }: { task: Task; onClose(): void }) {
  return (
    <section className="panel drawer" aria-label="Task">
      <div className="line">
        <h2>{task.title}</h2>
        <Pill of={task.status} />
        <span className="quiet grow">since {dateAndTime(task.since)}</span>
        <button type="button" onClick={onClose}>
          Close
        </button>
      </div>
      <Facts
        of={{
          Id: task.id,
          Description: task.description,
          Owner: task.owner,
          Role: task.role,
          'Depends on': task.dependsOn.join(', '),
          'Waits for': task.blockers.map(inWords).join('\n'),
          Artifacts: task.artifacts?.map(({ name, version }) => `${name}, version ${version}`).join('\n'),
          Answers: task.answers.map(({ question, choice, by }) => `${question} ${choice} (${by})`).join('\n'),
          Reviews: task.reviews.length > 0 && <Json value={task.reviews} />,
          Data: task.data !== undefined && <Json value={task.data} />,
          Result: task.result !== undefined && <Json value={task.result} />,
        }}
      />
    </section>
  );
}
