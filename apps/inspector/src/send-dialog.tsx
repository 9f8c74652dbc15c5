import { useEffect, useRef, useState } from 'react';
import { errorOf } from './api/client.js';
import { useWrite } from './api/use-write.js';
import { Problem } from './parts/notices.js';

/** With an empty `to`, the event is published. */
export function SendDialog({ to, onClose }: { to: string; onClose(): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const { post, offline, error } = useWrite();
  const [unreadable, setUnreadable] = useState<Error>();
  useEffect(() => dialog.current?.showModal(), []);

  async function submit(form: FormData) {
    let data: unknown;
    try {
      data = JSON.parse(String(form.get('data')).trim() || '{}');
    } catch (thrown) {
      return setUnreadable(new Error(`The data is not JSON. ${errorOf(thrown).message}`));
    }
    setUnreadable(undefined);
    const event = { type: String(form.get('type')).trim(), data };
    if (await (to ? post('/v1/send', { ...event, to }) : post('/v1/publish', event))) dialog.current?.close();
  }

  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby="send-title">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void submit(new FormData(event.currentTarget));
        }}
      >
        <h2 id="send-title">{to ? `Send an event to ${to}` : 'Publish an event to all who subscribe'}</h2>
        <label>
          Type
          <input name="type" className="mono" required autoComplete="off" spellCheck={false} />
        </label>
        <label>
          Data, as JSON
          <textarea name="data" className="mono" rows={7} placeholder="{}" spellCheck={false} />
        </label>
        <Problem error={unreadable ?? error} />
        <div className="buttons end">
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button type="submit" className="primary" disabled={offline}>
            {to ? 'Send' : 'Publish'}
          </button>
        </div>
      </form>
    </dialog>
  );
}
