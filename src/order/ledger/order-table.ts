// The SQL for orders on the way of a sale. Whoever writes holds the activity's lock.
import { In, LessThanOrEqual } from 'typeorm';
import type { Sql, Statements } from '../../platform/index.js';
import { HOLD_STATUSES } from '../order-status.js';
import { OrderRow, type Order } from '../order.entity.js';
import { valuesOf } from './order-values.js';

/** As much of an order as limits and the gate need. */
export type Holding = Pick<Order, 'id' | 'buyerId' | 'sku' | 'quantity' | 'status'>;

const HOLDING = 'id, buyerId, sku, quantity, status';
const FIXED = ['activityNo', 'id', 'buyerId', 'sku', 'quantity', 'unitPrice', 'createdAt'] as const;
const EARLY = ['status', 'reason', 'expiresAt', 'updatedAt', 'version', 'seq'] as const;
const LATE = ['restocked', 'address', 'paymentMethod', 'paymentId', 'paidAt'] as const;

export async function findOrders(sql: Sql, activityNo: number, ids: string[]): Promise<Order[]> {
  return ids.length === 0 ? [] : sql.findBy(OrderRow, { activityNo, id: In(ids) });
}

export async function findHoldings(
  sql: Sql,
  activityNo: number,
  by: 'id' | 'buyerId',
  values: string[],
): Promise<Holding[]> {
  if (values.length === 0) return [];
  // A new activity has no statistics yet, and the optimizer would scan all its orders.
  return sql.query(
    `SELECT ${HOLDING} FROM orders FORCE INDEX (${by === 'id' ? 'PRIMARY' : 'by_buyer'})
     WHERE activityNo = ? AND ${by} IN (?)`,
    [activityNo, values],
  );
}

/**
 * The orders that changed after a seq: whole commits, about `limit` orders at most. `to` is where
 * the page ends, and is undefined when nothing follows.
 */
export async function findChanges(
  sql: Sql,
  activityNo: number,
  after: number,
  limit: number,
): Promise<{ orders: Holding[]; to?: number }> {
  const changes = 'FROM orders FORCE INDEX (by_seq) WHERE activityNo = ? AND seq > ?';
  const [last] = await sql.query<{ seq: number }[]>(
    `SELECT seq ${changes} ORDER BY seq LIMIT 1 OFFSET ?`,
    [activityNo, after, limit],
  );
  const orders = await sql.query<Holding[]>(`SELECT ${HOLDING} ${changes} AND seq <= ?`, [
    activityNo,
    after,
    last?.seq ?? Number.MAX_SAFE_INTEGER,
  ]);
  return { orders, to: last?.seq };
}

/** One probe of the index for each activity, however many holds it has. */
export async function findActivitiesWithDueHolds(sql: Sql, nos: number[]): Promise<number[]> {
  if (nos.length === 0) return [];
  const probe = `(SELECT activityNo FROM orders FORCE INDEX (by_status)
    WHERE activityNo = ? AND status IN (?) AND expiresAt <= UTC_TIMESTAMP(3) LIMIT 1)`;
  const rows = await sql.query<{ activityNo: number }[]>(
    nos.map(() => probe).join(' UNION ALL '),
    nos.flatMap((no) => [no, HOLD_STATUSES]),
  );
  return rows.map(({ activityNo }) => activityNo);
}

export function findDueHolds(sql: Sql, no: number, now: Date, limit: number): Promise<Order[]> {
  return sql
    .createQueryBuilder(OrderRow, 'o')
    .useIndex('by_status')
    .where({ activityNo: no, status: In(HOLD_STATUSES), expiresAt: LessThanOrEqual(now) })
    .limit(limit)
    .getMany();
}

export async function insertOrders(sql: Statements, orders: readonly Order[]): Promise<void> {
  if (orders.length === 0) return;
  const columns = [...FIXED, ...EARLY];
  await sql.query(`INSERT INTO orders (${columns.join()}) VALUES ?`, [valuesOf(orders, columns)]);
}

/** One statement for any number of rows, all of which exist. */
export async function updateOrders(sql: Statements, orders: readonly Order[]): Promise<void> {
  if (orders.length === 0) return;
  const columns = [...FIXED, ...EARLY, ...LATE];
  await sql.query(
    `INSERT INTO orders (${columns.join()}) VALUES ?
     ON DUPLICATE KEY UPDATE ${[...EARLY, ...LATE].map((c) => `${c} = VALUES(${c})`).join()}`,
    [valuesOf(orders, columns)],
  );
}
