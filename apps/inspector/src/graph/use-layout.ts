import Elk, { type ELK, type ElkNode } from 'elkjs/lib/elk-api.js';
import { useEffect, useMemo, useState } from 'react';
import { errorOf } from '../api/client.js';
import type { Answer } from '../api/use-read.js';
import { type Drawing, drawingOf } from './drawing.js';

/** The source of ELK's worker, which the bundler puts here. */
declare const ELK_WORKER: string;

let engine: ELK | undefined;

/** It runs in a worker, since a large graph takes seconds. */
async function layOut(graph: ElkNode): Promise<Drawing> {
  engine ??= new Elk({
    workerFactory: () => new Worker(URL.createObjectURL(new Blob([ELK_WORKER], { type: 'text/javascript' }))),
  });
  return drawingOf(await engine.layout(graph));
}

/** Lays out each of the graphs, and again only when their content changes. The last drawings stand meanwhile. */
export function useLayout(graphs: ElkNode[]): Answer<Drawing[]> {
  const wanted = useMemo(() => JSON.stringify(graphs), [graphs]);
  const [answer, setAnswer] = useState<Answer<Drawing[]>>({});
  // One layout runs at a time, so a graph that changes faster than it can be laid out builds up no queue.
  const [job, setJob] = useState({ json: wanted, done: false });
  if (job.done && job.json !== wanted) setJob({ json: wanted, done: false });
  const { json } = job;
  useEffect(() => {
    Promise.all(JSON.parse(json).map(layOut))
      .then(
        (data) => setAnswer({ data }),
        (error) => setAnswer({ error: errorOf(error) }),
      )
      .then(() => setJob({ json, done: true }));
  }, [json]);
  return answer;
}
