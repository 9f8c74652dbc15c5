// The smallest login that names a person. Put your own sessions in its place.
import { createHash, timingSafeEqual } from 'node:crypto';
import type { Request, RequestHandler } from 'express';

const digest = (text: string | Buffer): Buffer => createHash('sha256').update(text).digest();

/** HTTP Basic, for `staff` of the form `name:password,name:password`. */
export function login(staff: string) {
  const accounts = staff.split(',').map((account) => {
    const [, name] = account.match(/^([\w.-]+):.+$/) ?? [];
    if (!name) throw new Error('DESK_STAFF must be name:password, with a comma between people.');
    return { name, proof: digest(account) };
  });

  function person(request: Request): string | undefined {
    const [, encoded = ''] = request.get('authorization')?.match(/^Basic (.+)$/i) ?? [];
    const given = digest(Buffer.from(encoded, 'base64'));
    return accounts.find(({ proof }) => timingSafeEqual(proof, given))?.name;
  }

  const required: RequestHandler = (request, response, next) => {
    if (person(request)) next();
    else response.status(401).set('www-authenticate', 'Basic realm="desk", charset="UTF-8"').json({ error: 'Log in.' });
  };
  return { person, required };
}

export type Login = ReturnType<typeof login>;
