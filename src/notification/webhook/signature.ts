// Secrets and signatures, to the Standard Webhooks specification.
import { createHmac, randomBytes } from 'node:crypto';
import type { DeliveryRow, EndpointRow } from './webhook.entity.js';

const SECRET_PREFIX = 'whsec_';
/** After a rotation both secrets sign for this long, so the shop can switch at its own pace. */
const OVERLAP_MS = 24 * 3600_000;

export function newSecret(): string {
  return SECRET_PREFIX + randomBytes(32).toString('base64');
}

export function signedHeaders(
  { secret, previousSecret, rotatedAt }: EndpointRow,
  { eventId, body }: Pick<DeliveryRow, 'eventId' | 'body'>,
  now: number,
): Record<string, string> {
  const timestamp = String(Math.floor(now / 1000));
  const isOverlapping = previousSecret && rotatedAt && now < +rotatedAt + OVERLAP_MS;
  const signatures = (isOverlapping ? [secret, previousSecret] : [secret]).map((each) => {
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
