// What is drawn for a machine: the text in each state's box, and the arrows between boxes.
import type { Chart, ChartState, ChartTransition } from '@troupe/troupe/control-api';
import type { ElkExtendedEdge, ElkNode } from 'elkjs/lib/elk-api.js';
import { CHAR, LAYERED } from '../graph/drawing.js';
import { clip } from '../parts/format.js';

export const TITLE = 30;
export const LINE = 17;
const MAX_CHARS = 38;
/** XState's key for a machine that has no `id`. */
const UNNAMED = '(machine)';

/** A line of text. `full` is what it was clipped from. */
export interface Caption {
  id: string;
  text: string;
  full: string;
  transition?: string;
}

export interface Figure {
  states: { state: ChartState; title: string; isRegion: boolean; isLeaf: boolean; lines: Caption[] }[];
  arrows: (Caption & { source: string; target: string })[];
  /** The dots that point to initial states. */
  starts: { id: string; parent: string; target: string }[];
}

export const boxId = (id: string) => `state ${id}`;

function captionOf({ id, label, guard, actions }: ChartTransition, suffix = ''): Caption {
  const words = `${label}${guard ? ` [${guard === 'inline' ? '…' : guard}]` : ''}`;
  const full = `${words}${suffix}${actions.length > 0 ? ` / ${actions.join(', ')}` : ''}`;
  return { id, text: `${clip(words, MAX_CHARS)}${clip(suffix, MAX_CHARS)}`, full, transition: id };
}

function doingsOf({ id, entry, exit, invokes }: ChartState): Caption[] {
  return Object.entries({ entry, invoke: invokes, exit })
    .filter(([, names]) => names.length > 0)
    .map(([when, names]) => {
      const full = `${when} / ${names.join(', ')}`;
      return { id: `${when} ${id}`, text: clip(full, MAX_CHARS), full };
    });
}

/** A transition that stays in its state, or goes to one inside or around it, is a line of that state's text. */
export function figureOf({ states, transitions }: Chart, name: string): Figure {
  const byId = new Map(states.map((state) => [state.id, state]));
  const isWithin = (id: string | undefined, outer: string): boolean =>
    id !== undefined && (id === outer || isWithin(byId.get(id)?.parent, outer));
  const lines = new Map(states.map((state) => [state.id, doingsOf(state)]));
  const arrows: Figure['arrows'] = [];
  for (const transition of transitions) {
    const { id, source, targets } = transition;
    const near = targets.filter((target) => isWithin(target, source) || isWithin(source, target));
    for (const target of targets.filter((each) => !near.includes(each))) {
      arrows.push({ ...captionOf(transition), id: `${id} to ${target}`, source, target });
    }
    if (near.length === 0 && targets.length > 0) continue;
    const suffix = near.map((target) => (target === source ? ' ↻' : ` → ${byId.get(target)?.key}`)).join('');
    lines.get(source)?.push(captionOf(transition, suffix));
  }
  const parents = new Set(states.map(({ parent }) => parent));
  return {
    states: states.map((state) => ({
      state,
      title:
        clip(state.key === UNNAMED ? name : state.key, MAX_CHARS) +
        (state.type === 'parallel' || state.type === 'history' ? ` (${state.type})` : ''),
      isRegion: byId.get(state.parent ?? '')?.type === 'parallel',
      isLeaf: !parents.has(state.id),
      lines: lines.get(state.id) ?? [],
    })),
    arrows,
    starts: states.flatMap(({ id, type, initial }) =>
      type === 'compound' && initial !== undefined ? { id: `start ${id}`, parent: id, target: initial } : [],
    ),
  };
}

export const headHeight = (lines: Caption[]) => TITLE + (lines.length > 0 ? lines.length * LINE + 8 : 0);

/** A parent does not inherit these. The search for cycles starts at the dots, so initial states come first. */
const WITHIN = {
  'elk.layered.cycleBreaking.strategy': 'DEPTH_FIRST',
  'elk.spacing.nodeNode': '22',
  'elk.spacing.edgeNode': '14',
  'elk.spacing.edgeEdge': '12',
  'elk.spacing.edgeLabel': '3',
  'elk.layered.spacing.nodeNodeBetweenLayers': '14',
  'elk.layered.spacing.edgeNodeBetweenLayers': '12',
};

/** The figure for ELK. A state's box comes back under `boxId(state.id)`. */
export function graphOf({ states, arrows, starts }: Figure, direction: 'DOWN' | 'RIGHT'): ElkNode {
  const nodeOf = ({ state, title, isLeaf, lines }: Figure['states'][number]): ElkNode => {
    const width = Math.max(64, 24 + CHAR * Math.max(title.length, ...lines.map(({ text }) => text.length)));
    const height = headHeight(lines);
    if (isLeaf) return { id: boxId(state.id), width, height };
    const dots = starts.filter(({ parent }) => parent === state.id).map(({ id }) => ({ id, width: 10, height: 10 }));
    return {
      id: boxId(state.id),
      children: [...dots, ...states.filter((each) => each.state.parent === state.id).map(nodeOf)],
      layoutOptions: {
        ...WITHIN,
        'elk.padding': `[top=${height + 12},left=14,bottom=14,right=14]`,
        'elk.nodeSize.constraints': 'MINIMUM_SIZE',
        // ELK lays out sideways and then turns the result, but does not turn a parent's least size.
        'elk.nodeSize.minimum': direction === 'DOWN' ? `(${height},${width})` : `(${width},${height})`,
      },
    };
  };
  const edges: ElkExtendedEdge[] = [
    ...starts.map(({ id, target }) => ({ id: `from ${id}`, sources: [id], targets: [boxId(target)] })),
    ...arrows.map(({ id, source, target, text }) => ({
      id,
      sources: [boxId(source)],
      targets: [boxId(target)],
      labels: [
        { text, width: text.length * CHAR + 10, height: 18, layoutOptions: { 'elk.edgeLabels.inline': 'true' } },
      ],
    })),
  ];
  return {
    id: 'chart',
    layoutOptions: { ...LAYERED, 'elk.direction': direction },
    children: states.filter(({ state }) => state.parent === undefined).map(nodeOf),
    edges,
  };
}
