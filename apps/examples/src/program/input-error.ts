/** A fault in what the user gave. Its message is all that is shown. */
export class InputError extends Error {}
