// The form of claims in RabbitMQ: many claims of one activity to a message.
import { z } from 'zod';
import { opaqueIdFault } from '../../platform/index.js';
import type { Claim } from '../../stock/index.js';
import { orderKeyOf } from '../order-id.js';
import { MAX_QUANTITY } from '../order.entity.js';

export const CLAIMS_PER_MESSAGE = 1000;

export interface ClaimMessage {
  activityNo: number;
  claims: Claim[];
}

const LATEST_TIME = Date.UTC(9999, 0);

const claim = z.tuple([
  z.string(),
  z.string().refine((buyerId) => !opaqueIdFault(buyerId)),
  z.int().min(0),
  z.int().min(1).max(MAX_QUANTITY),
  z.int().min(0).max(LATEST_TIME),
]);
const message = z
  .object({ activityNo: z.int().min(1), claims: z.array(claim).max(CLAIMS_PER_MESSAGE) })
  .refine(({ activityNo, claims }) =>
    claims.every(([id]) => {
      const key = orderKeyOf(id);
      return key?.id === id && key.activityNo === activityNo;
    }),
  );

export function encodeClaims({ activityNo, claims }: ClaimMessage): Buffer {
  const rows = claims.map((c) => [c.orderId, c.buyerId, c.item, c.quantity, c.acceptedAt]);
  return Buffer.from(JSON.stringify({ activityNo, claims: rows }));
}

/** Undefined for anything that the ledger could not store. */
export function decodeClaims(content: Buffer): ClaimMessage | undefined {
  try {
    const { activityNo, claims } = message.parse(JSON.parse(content.toString()));
    return {
      activityNo,
      claims: claims.map(([orderId, buyerId, item, quantity, acceptedAt]) => ({
        orderId,
        buyerId,
        item,
        quantity,
        acceptedAt,
      })),
    };
  } catch {
    return undefined;
  }
}
