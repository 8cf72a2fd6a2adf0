import { invalidField } from '../problem.js';
import { reasonOf } from '../startup-error.js';

export const JSON_TYPE = 'application/json; charset=utf-8';
export const MAX_BODY_BYTES = 1024 * 1024;

/** It drops a byte order mark, and refuses other encodings instead of garbling them. */
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** An empty body is no body. */
export function parseJsonBody(bytes: Buffer): unknown {
  try {
    const text = utf8.decode(bytes);
    return text.trim() === '' ? undefined : JSON.parse(text);
  } catch (error) {
    throw invalidField('body', `must be JSON in UTF-8: ${reasonOf(error)}`);
  }
}
