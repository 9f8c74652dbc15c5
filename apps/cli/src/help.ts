/** The section that ends a page of help. */
export function examples(...lines: string[]): string {
  return ['\nExamples:', ...lines.map((line) => `  $ ${line}`)].join('\n');
}
