import type { TreeInfo } from '@troupe/troupe/control-api';

export type AgentNode = Extract<TreeInfo, { kind: 'agent' }>;

export interface Row {
  node: TreeInfo;
  depth: number;
  /** Absent if it has no children. */
  open?: boolean;
}

export function agentsOf(node: TreeInfo): AgentNode[] {
  const below = node.children.flatMap(agentsOf);
  return node.kind === 'agent' ? [node, ...below] : below;
}

const isFound = (node: TreeInfo, words: string) =>
  [node.name, ...(node.kind === 'agent' ? [node.status, node.role, node.machine] : [])].some((text) =>
    text?.toLowerCase().includes(words),
  );

/** The tree from top to bottom. A search shows what it finds with all that is above, whatever is folded. */
export function rowsOf(root: TreeInfo, folded: ReadonlySet<string>, search: string): Row[] {
  const words = search.trim().toLowerCase();
  const walk = (node: TreeInfo, depth: number): Row[] => {
    const open = words !== '' || !folded.has(node.name);
    const below = open ? node.children.flatMap((child) => walk(child, depth + 1)) : [];
    if (words && below.length === 0 && !isFound(node, words)) return [];
    return [{ node, depth, ...(node.children.length > 0 && { open }) }, ...below];
  };
  return walk(root, 0);
}
