// An order id is a UUIDv7 whose last three bytes are its activity's number. So an id alone says
// which lock to take and where its row is, and orders need no index for it.
import { v7 as uuidV7 } from 'uuid';

export const ORDER_ID = /^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/;

const ACTIVITY_AT = 30;

export function newOrderId(activityNo: number): string {
  return uuidV7().slice(0, ACTIVITY_AT) + activityNo.toString(16).padStart(6, '0');
}

export interface OrderKey {
  id: string;
  activityNo: number;
}

/** Undefined for text that cannot be an order's id. Some systems hand UUIDs back in capitals. */
export function orderKeyOf(text: string): OrderKey | undefined {
  const id = text.toLowerCase();
  return ORDER_ID.test(id) ? { id, activityNo: parseInt(id.slice(ACTIVITY_AT), 16) } : undefined;
}
