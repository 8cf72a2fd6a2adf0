import type { IncomingHttpHeaders } from 'node:http';
import { Problem } from '../problem.js';

const MISSING = new Problem('unauthenticated', {
  detail: 'Send the header "Authorization: Bearer <token>"',
});
const SCHEME = 'bearer ';

/** The credential in a request's Authorization header. */
export function bearerOf(request: { headers: IncomingHttpHeaders }): string {
  const header = request.headers.authorization;
  if (header?.slice(0, SCHEME.length).toLowerCase() !== SCHEME) throw MISSING;
  return header.slice(SCHEME.length).trim();
}
