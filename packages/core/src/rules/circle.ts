/**
 * The circle that would close if `from` began to wait on `to`, as the names along it from `from` back to `from`.
 * `waitsOn` gives those whom an agent waits on in a way that keeps it from taking events.
 */
export function findCircle<Waiter = string>(
  from: Waiter,
  to: Waiter,
  waitsOn: (agent: Waiter) => Iterable<Waiter>,
): Waiter[] | undefined {
  const reachedFrom = new Map([[to, from]]);
  // A map's iterator also visits what is added on the way, which makes this a breadth-first search.
  for (const agent of reachedFrom.keys()) {
    if (agent === from) {
      const circle = [from];
      do circle.push(reachedFrom.get(circle.at(-1) as Waiter) as Waiter);
      while (circle.at(-1) !== from);
      return circle.reverse();
    }
    for (const next of waitsOn(agent)) if (!reachedFrom.has(next)) reachedFrom.set(next, agent);
  }
  return undefined;
}
