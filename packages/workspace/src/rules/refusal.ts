import { TroupeError, unknownName } from '@troupe/core';

export const refusal = (message: string): TroupeError => new TroupeError('WORKSPACE_REFUSED', message);

export const unknown = (what: string, name: string, known: Iterable<string>, context = ''): TroupeError =>
  refusal(context + unknownName(name, known, what).message);
