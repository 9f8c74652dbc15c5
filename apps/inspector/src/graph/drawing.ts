// What ELK works out, in the form that is drawn.
import type { ElkNode, ElkPoint } from 'elkjs/lib/elk-api.js';

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Drawing {
  width: number;
  height: number;
  boxes: Map<string, Box>;
  lines: Map<string, { path: string; label?: Box }>;
}

/** The width of a character of the graphs' monospaced type. It lets a layout be made without measuring. */
export const CHAR = 7.3;
const CORNER = 8;

/** `drawingOf` needs every position to be from the root's corner. */
export const LAYERED = {
  'elk.algorithm': 'layered',
  'elk.hierarchyHandling': 'INCLUDE_CHILDREN',
  'elk.json.shapeCoords': 'ROOT',
  'elk.json.edgeCoords': 'ROOT',
  'elk.padding': '[top=16,left=16,bottom=16,right=16]',
};

function towards(from: ElkPoint, to: ElkPoint): string {
  const share = Math.min(0.5, CORNER / (Math.hypot(to.x - from.x, to.y - from.y) || 1));
  return `${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share}`;
}

const roundedPath = (points: ElkPoint[]) =>
  points
    .map((point, index) => {
      const [before, after] = [points[index - 1], points[index + 1]];
      if (!before || !after) return `${before ? 'L' : 'M'}${point.x} ${point.y}`;
      return `L${towards(point, before)}Q${point.x} ${point.y} ${towards(point, after)}`;
    })
    .join('');

const boxOf = ({ x = 0, y = 0, width = 0, height = 0 }: Partial<Box>): Box => ({ x, y, width, height });

export function drawingOf(root: ElkNode): Drawing {
  const drawing: Drawing = { width: root.width ?? 0, height: root.height ?? 0, boxes: new Map(), lines: new Map() };
  const walk = ({ children = [], edges = [] }: ElkNode) => {
    for (const { id, sections = [], labels: [label] = [] } of edges) {
      const parts = sections.map(({ startPoint, bendPoints = [], endPoint }) => [startPoint, ...bendPoints, endPoint]);
      drawing.lines.set(id, { path: parts.map(roundedPath).join(''), label: label && boxOf(label) });
    }
    for (const child of children) {
      drawing.boxes.set(child.id, boxOf(child));
      walk(child);
    }
  };
  walk(root);
  return drawing;
}

export const scaleToFit = (drawing: Drawing, room: { width: number; height: number }) =>
  Math.min(room.width / drawing.width, room.height / drawing.height);
