import type { Chart, ChartState, ChartTransition } from '@troupe/troupe/control-api';

/** Much of ASCII means something to Mermaid or to HTML, and so does the word `direction` anywhere in a line. */
function quoted(text: string): string {
  const entity = (character: string) => `#${character.codePointAt(0)};`;
  return text.replace(/[^\p{L}\p{N} .,/-]|(?<=direction) /giu, entity).trim() || entity(' ');
}

function captionOf({ label, guard, actions }: ChartTransition): string {
  const parts = [quoted(label), guard && `[${quoted(guard)}]`, actions.length > 0 && `/ ${quoted(actions.join(', '))}`];
  return parts.filter(Boolean).join(' ');
}

const indent = (lines: string[]) => lines.map((line) => `  ${line}`);

/** A machine as a Mermaid state diagram. States go by number, so that their names are only ever text. */
export function mermaidOf({ states, transitions }: Chart): string[] {
  const names = new Map(states.map(({ id }, index) => [id, `s${index}`]));
  const parents = new Map(states.map(({ id, parent }) => [id, parent]));
  const isWithin = (id: string | undefined, outer: string): boolean =>
    id !== undefined && (parents.get(id) === outer || isWithin(parents.get(id), outer));

  // Mermaid draws only the last of a state's loops, so arrows with the same ends share a line. It hides an arrow from
  // a state to one within it, so those leave from a box of their own.
  const arrows = new Map<string, string[]>();
  const boxed = new Set<string>();
  for (const transition of transitions) {
    const { source, targets } = transition;
    for (const end of targets.length > 0 ? targets : [source]) {
      const inward = isWithin(end, source);
      if (inward) boxed.add(source);
      const arrow = `${names.get(source)}${inward ? '_any' : ''} --> ${names.get(end)}`;
      arrows.set(arrow, [...(arrows.get(arrow) ?? []), captionOf(transition)]);
    }
  }

  function linesOf({ id, key, type, initial }: ChartState): string[] {
    const head = `state "${quoted(key)}${type === 'history' ? ' (history)' : ''}" as ${names.get(id)}`;
    const children = states.filter(({ parent }) => parent === id);
    if (children.length === 0) return [head];
    const body = children.flatMap((child, index) => [
      ...(type === 'parallel' && index > 0 ? ['--'] : []),
      ...linesOf(child),
      ...(child.type === 'final' ? [`${names.get(child.id)} --> [*]`] : []),
    ]);
    if (initial) body.push(`[*] --> ${names.get(initial)}`);
    if (boxed.has(id)) body.push(`state "(any state)" as ${names.get(id)}_any`);
    return [`${head} {`, ...indent(body), '}'];
  }

  const captioned = [...arrows].map(([arrow, captions]) => `${arrow} : ${captions.join('<br>')}`);
  return ['stateDiagram-v2', ...indent([...linesOf(states[0] as ChartState), ...captioned])];
}
