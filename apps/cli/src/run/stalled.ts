/** Left alone, Node would exit without a word when a module's top level waits and nothing else is going on. */
export async function stalled(file: string): Promise<never> {
  await new Promise((resolve) => process.once('beforeExit', resolve));
  throw new Error(`${file} never finished loading: it awaits a promise that nothing will settle.`);
}
