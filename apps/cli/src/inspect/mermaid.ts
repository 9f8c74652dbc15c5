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

  function linesOf(state: ChartState): string[] {
    const { id, key, type, initial } = state;
    const head = `state "${quoted(type === 'history' ? `${key} (history)` : key)}" as ${names.get(id)}`;
    const children = states.filter(({ parent }) => parent === id);
    if (children.length === 0) return [head];
    const body = children.flatMap((child, index) => [
      ...(type === 'parallel' && index > 0 ? ['--'] : []),
      ...linesOf(child),
      ...(child.type === 'final' ? [`${names.get(child.id)} --> [*]`] : []),
    ]);
    return [`${head} {`, ...indent(initial ? [...body, `[*] --> ${names.get(initial)}`] : body), '}'];
  }

  const arrows = transitions.flatMap((transition) => {
    const { source, targets } = transition;
    const ends = targets.length > 0 ? targets : [source];
    return ends.map((end) => `${names.get(source)} --> ${names.get(end)} : ${captionOf(transition)}`);
  });
  return ['stateDiagram-v2', ...indent([...linesOf(states[0] as ChartState), ...arrows])];
}
