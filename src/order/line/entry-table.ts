// The SQL for entries. An entry gives a `waiting` order its rank, and keeps its buyer to one place
// for each item. It has a table of its own, so that ordinary orders pay nothing for its indexes.
import type { Sql, Statements } from '../../platform/index.js';

export interface Entry {
  orderId: string;
  buyerId: string;
  item: number;
  quantity: number;
  /** The lowest comes first. */
  ranking: string;
}

const ENTRY = 'orderId, buyerId, item, quantity, ranking';
const LINE = 'FROM entries FORCE INDEX (by_line) WHERE activityNo = ? AND isWaiting = 1';

export function findEntries(
  sql: Sql,
  activityNo: number,
  by: 'orderId' | 'buyerId',
  values: string[],
): Promise<Entry[]> {
  return sql.query(
    `SELECT ${ENTRY} FROM entries FORCE INDEX (${by === 'orderId' ? 'PRIMARY' : 'by_buyer'})
     WHERE activityNo = ? AND ${by} IN (?)`,
    [activityNo, values],
  );
}

/** A buyer's new entry for an item replaces their old one. */
export async function saveEntries(sql: Statements, no: number, entries: Entry[]): Promise<void> {
  if (entries.length === 0) return;
  await sql.query(
    `INSERT INTO entries (activityNo, isWaiting, ${ENTRY}) VALUES ?
     ON DUPLICATE KEY UPDATE isWaiting = 1, orderId = VALUES(orderId),
       quantity = VALUES(quantity), ranking = VALUES(ranking)`,
    [entries.map((e) => [no, 1, e.orderId, e.buyerId, e.item, e.quantity, e.ranking])],
  );
}

export async function endEntries(
  sql: Statements,
  activityNo: number,
  orderIds: string[],
  how: 'keep' | 'delete',
): Promise<void> {
  if (orderIds.length === 0) return;
  const change = how === 'keep' ? 'UPDATE entries SET isWaiting = 0' : 'DELETE FROM entries';
  await sql.query(`${change} WHERE activityNo = ? AND orderId IN (?)`, [activityNo, orderIds]);
}

/** The first entries after a rank, over several items, that want no more than is free. */
export function findNextInLine(
  sql: Sql,
  activityNo: number,
  items: { item: number; free: number }[],
  after: string,
  limit: number,
): Promise<Entry[]> {
  const line = `(SELECT ${ENTRY} ${LINE} AND item = ? AND ranking > ? AND quantity <= ?
    ORDER BY ranking LIMIT ?)`;
  return sql.query(
    `SELECT * FROM (${items.map(() => line).join(' UNION ALL ')}) next ORDER BY ranking LIMIT ?`,
    [...items.flatMap(({ item, free }) => [activityNo, item, after, free, limit]), limit],
  );
}

export async function findAnyWaiting(sql: Sql, no: number, limit: number): Promise<string[]> {
  const rows = await sql.query<Entry[]>(`SELECT orderId ${LINE} LIMIT ?`, [no, limit]);
  return rows.map(({ orderId }) => orderId);
}

/** For each stretch of a line, how many wait after its start and up to its end. */
export async function countWaiting(
  sql: Sql,
  activityNo: number,
  stretches: { item: number; after: string; upTo: string }[],
): Promise<number[]> {
  const count = `SELECT ? AS stretch, COUNT(*) AS count ${LINE}
    AND item = ? AND ranking > ? AND ranking <= ?`;
  const rows = await sql.query<{ count: number }[]>(
    `${stretches.map(() => count).join(' UNION ALL ')} ORDER BY stretch`,
    stretches.flatMap(({ item, after, upTo }, index) => [index, activityNo, item, after, upTo]),
  );
  return rows.map((row) => row.count);
}

export function findRanked(sql: Sql, no: number, after: string, limit: number): Promise<Entry[]> {
  return sql.query(
    `SELECT ${ENTRY} FROM entries FORCE INDEX (by_ranking)
     WHERE activityNo = ? AND ranking > ? ORDER BY ranking LIMIT ?`,
    [no, after, limit],
  );
}
