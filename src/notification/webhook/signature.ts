// Secrets and signatures, to the Standard Webhooks specification.
import { createHmac, randomBytes } from 'node:crypto';
import { invalidTransition } from '../../platform/index.js';
import type { DeliveryRow, EndpointRow } from './webhook.entity.js';

type Secrets = Pick<EndpointRow, 'secret' | 'oldSecrets'>;

const MAX_OLD_SECRETS = 20;
const SECRET_PREFIX = 'whsec_';
/** After a rotation both secrets sign for this long, so the shop can switch at its own pace. */
const OVERLAP_MS = 24 * 3600_000;

export function newSecret(): string {
  return SECRET_PREFIX + randomBytes(32).toString('base64');
}

/** Every recent secret goes on signing: the reply to a rotation can be lost, and it be repeated. */
export function rotated({ secret, oldSecrets }: Secrets, now: number): Secrets {
  const signing = oldSecrets.filter(({ until }) => until > now);
  if (signing.length >= MAX_OLD_SECRETS) {
    throw invalidTransition(`The secret was rotated ${MAX_OLD_SECRETS} times in the last day`);
  }
  return { secret: newSecret(), oldSecrets: [...signing, { secret, until: now + OVERLAP_MS }] };
}

export function signedHeaders(
  { secret, oldSecrets }: Secrets,
  { eventId, body }: Pick<DeliveryRow, 'eventId' | 'body'>,
  now: number,
): Record<string, string> {
  const timestamp = String(Math.floor(now / 1000));
  const signing = oldSecrets.filter(({ until }) => until > now).map((old) => old.secret);
  const signatures = [secret, ...signing].map((each) => {
    const key = Buffer.from(each.slice(SECRET_PREFIX.length), 'base64');
    const hmac = createHmac('sha256', key).update(`${eventId}.${timestamp}.${body}`);
    return `v1,${hmac.digest('base64')}`;
  });
  return {
    'webhook-id': eventId,
    'webhook-timestamp': timestamp,
    'webhook-signature': signatures.join(' '),
  };
}
