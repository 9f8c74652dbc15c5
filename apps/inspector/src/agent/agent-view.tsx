import { useState } from 'react';
import { useRead } from '../api/use-read.js';
import { useWrite } from '../api/use-write.js';
import { ClaudeView } from '../claude/claude-view.js';
import { counted, figure } from '../parts/format.js';
import { Pending, Problem } from '../parts/notices.js';
import { Pill } from '../parts/pill.js';
import type { AgentNode } from '../tree/rows.js';
import { MachineView } from './machine-view.js';

const FACES = ['Transcript', 'Statechart'] as const;

export function AgentView({ agent, onSend }: { agent: AgentNode; onSend(): void }) {
  const { name, status, machine, thread, mailbox, restarts, reason } = agent;
  const { data: detail, error } = useRead('/v1/agent', { name }, 2000);
  const { post, offline, error: refusal } = useWrite();
  const [face, setFace] = useState<(typeof FACES)[number]>('Transcript');
  const isClaude = detail?.definition?.kind === 'claude';
  const isOver = status === 'stopped' || status === 'failed' || status === 'done';
  const paused = status === 'paused';
  const figures = [
    thread === null ? 'no thread' : `thread ${thread}${machine ? ` on ${machine}` : ''}`,
    `${figure(mailbox)} in its mailbox`,
    counted(restarts, 'restart'),
  ];
  return (
    <>
      <section className="bar" aria-label="Agent">
        <div className="line">
          <h2>{name}</h2>
          <Pill of={status} />
          <span className="quiet grow">{figures.join(' · ')}</span>
          <div className="buttons">
            <button type="button" disabled={offline} onClick={onSend}>
              Send…
            </button>
            <button
              type="button"
              disabled={offline || isOver}
              onClick={() => post(paused ? '/v1/resume' : '/v1/pause', { name })}
            >
              {paused ? 'Resume' : 'Pause'}
            </button>
            <button type="button" disabled={offline} onClick={() => post('/v1/restart', { name })}>
              Restart
            </button>
            <button
              type="button"
              className="danger"
              title="Ends it as a crash would. Its supervisor decides what follows."
              disabled={offline || isOver}
              onClick={() => post('/v1/kill', { name })}
            >
              Kill
            </button>
          </div>
        </div>
        {detail?.definition?.description && <p className="quiet">{detail.definition.description}</p>}
        {reason && <p className="problem">{status === 'running' ? `Last crash: ${reason}` : reason}</p>}
        <Problem error={refusal} />
        {isClaude && (
          <nav aria-label="Parts of the agent">
            {FACES.map((each) => (
              <button key={each} type="button" aria-current={each === face || undefined} onClick={() => setFace(each)}>
                {each}
              </button>
            ))}
          </nav>
        )}
      </section>
      {!detail && <Pending error={error} />}
      {detail && (isClaude && face === 'Transcript' ? <ClaudeView detail={detail} /> : <MachineView detail={detail} />)}
    </>
  );
}
