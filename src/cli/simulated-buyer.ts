// One buyer of a rehearsal, who does what the manual tells a storefront to do.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiClient, Reply } from './api-client.js';

export const REHEARSAL_SKU = 'rehearsal';
export const NO_ANSWER = 'no answer';

const MAX_TRIES = 20;
const RETRY_MS = 1000;

interface Order {
  id: string;
  status: string;
  reason?: string;
}

/** Returns `reserved`, or the reason why not. */
export async function tryToBuy(api: ApiClient, saleId: string, token: string): Promise<string> {
  const call = <Body>(route: string, body?: object): Promise<Reply<Body>> =>
    api.call<Body>(route.replace(' ', ` /v1/activities/${saleId}`), token, body);
  let code: string | undefined;

  /** Undefined while the outcome is unknown. */
  const tryOnce = async (): Promise<string | undefined> => {
    if (!code) {
      const pass = await call('POST /codes');
      if (pass.status !== 201) return isFinal(pass) ? pass.body.code : undefined;
      code = pass.body.code;
    }
    let reply = await call<Order>('POST /orders', { code, sku: REHEARSAL_SKU });
    if (reply.body.status === 'pending') reply = await call(`GET /orders/${reply.body.id}?wait=10`);
    if (reply.status >= 400) return isFinal(reply) ? reply.body.code : undefined;
    return reply.body.status === 'pending' ? undefined : (reply.body.reason ?? reply.body.status);
  };

  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const outcome = await tryOnce().catch(() => undefined);
    if (outcome) return outcome;
    await sleep(RETRY_MS);
  }
  return NO_ANSWER;
}

function isFinal({ status }: Reply<unknown>): boolean {
  return status < 500 && status !== 429 && status !== 404;
}
