export function check(order: string): never {
  throw new Error(`Order ${order} is unknown.`);
}
