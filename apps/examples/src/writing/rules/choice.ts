/** The option that an answer names, by its number or its words. A decision with no options takes any text. */
export function choiceOf(answer: string, options: readonly string[] | undefined): string | undefined {
  const given = answer.trim();
  if (given === '') return undefined;
  if (!options) return given;
  if (/^\d+$/.test(given)) return options[Number(given) - 1];
  return options.find((option) => option.toLowerCase() === given.toLowerCase());
}
