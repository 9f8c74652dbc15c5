/** A value that was set while the team ran. It stands until the code's own value changes, which is the newer word. */
export interface Override<Value> {
  value: Value;
  /** The JSON of the code's value at the time. */
  over: string;
}

const stamp = (coded: unknown): string => JSON.stringify(coded ?? null);

export const overriding = <Value>(coded: unknown, value: Value): Override<Value> => ({ value, over: stamp(coded) });

export function inForce<Value>(override: Override<Value> | undefined, coded: Value): Value {
  return override && override.over === stamp(coded) ? override.value : coded;
}
