import type { Reads } from '@troupe/troupe/control-api';
import { type SubmitEvent, use } from 'react';
import { ConnectionContext } from '../api/connection.js';
import { useWrite } from '../api/use-write.js';
import { Json } from '../parts/json.js';
import { Problem } from '../parts/notices.js';
import { Pill } from '../parts/pill.js';

export function DecisionCard({ decision }: { decision: Reads['/v1/decisions'][number] }) {
  const { id, question, options, owner, requestedBy, holds, details, overdue } = decision;
  const person = use(ConnectionContext).team?.person;
  const { post, offline, error } = useWrite();

  function answer(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const { choice, by, note } = Object.fromEntries(new FormData(event.currentTarget));
    void post('/v1/decide', { id, choice, by, note: note || undefined });
  }

  return (
    <form className="card decision" aria-label={question} onSubmit={answer}>
      <strong className="prose">{question}</strong>
      <p className="quiet">
        For {owner}, from {requestedBy}
        {holds?.length ? `. Tasks held: ${holds.join(', ')}` : ''} {overdue && <Pill of="overdue" />}
      </p>
      {details !== undefined && <Json value={details} />}
      {options ? (
        <fieldset aria-label="Choice">
          {options.map((option) => (
            <label key={option}>
              <input type="radio" name="choice" value={option} required /> {option}
            </label>
          ))}
        </fieldset>
      ) : (
        <textarea name="choice" aria-label="Answer" placeholder="Answer" rows={2} required />
      )}
      <input name="note" aria-label="Note" placeholder="A note, if you like" autoComplete="off" />
      <div className="buttons end">
        {!person && <input name="by" className="grow" aria-label="Your name" placeholder="Your name" required />}
        <button type="submit" className="primary" disabled={offline}>
          {person ? `Decide as ${person}` : 'Decide'}
        </button>
      </div>
      <Problem error={error} />
    </form>
  );
}
