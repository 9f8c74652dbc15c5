import type { AgentDetail } from '@troupe/troupe/control-api';
import { useState } from 'react';
import { useRead } from '../api/use-read.js';
import { Facts } from '../parts/facts.js';
import { LongText } from '../parts/json.js';
import { Pending } from '../parts/notices.js';
import { Spend } from './spend.js';
import { Transcript } from './transcript.js';

export function ClaudeView({ detail: { name, definition } }: { detail: AgentDetail }) {
  const { data: keys, error } = useRead('/v1/conversations', { name }, 2000);
  const [chosen, choose] = useState<{ key?: string }>();
  // The list's order changes as conversations get work, which must not change the one that is being read.
  if (!chosen && keys?.length) choose({ key: keys[0] });
  const key = chosen?.key;
  return (
    <div className="split">
      <div className="stage">
        {keys && keys.length > 0 && (
          <label className="toolbar">
            Conversation
            <select
              value={JSON.stringify(key ?? null)}
              onChange={(event) => choose({ key: JSON.parse(event.target.value) ?? undefined })}
            >
              <option value="null">(no key)</option>
              {[...new Set([...keys, key ?? []].flat())].sort().map((each) => (
                <option key={each} value={JSON.stringify(each)}>
                  {each || '(default)'}
                </option>
              ))}
            </select>
          </label>
        )}
        {keys ? <Transcript key={key} name={name} conversation={key} /> : <Pending error={error} />}
      </div>
      <section className="panel" aria-label="Spend and settings">
        <Spend name={name} />
        <h3>Settings</h3>
        <Facts of={{ Model: definition?.model, Tools: definition?.tools?.join('\n') }} />
        <h3>Instructions</h3>
        <LongText text={definition?.instructions ?? ''} />
      </section>
    </div>
  );
}
