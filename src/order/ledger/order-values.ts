// Orders as the VALUES of an INSERT. The driver's own formatting of nested lists was a tenth of
// the cost of an order: it escapes every value anew, and the orders of a batch share most of theirs.
import mysql from 'mysql2';
import type { Order } from '../order.entity.js';

/** Every value is escaped by the driver. The result is not scanned for placeholders again. */
export function valuesOf(orders: readonly Order[], columns: readonly (keyof Order)[]): object {
  const last: unknown[] = [];
  const cells: string[] = [];
  const rows = orders.map((order) => {
    columns.forEach((column, index) => {
      const value = order[column];
      const comparable = value instanceof Date ? value.getTime() : value;
      if (comparable === last[index]) return;
      last[index] = comparable;
      const isAddress = typeof value === 'object' && value !== null && 'line1' in value;
      cells[index] = mysql.escape(isAddress ? JSON.stringify(value) : value, true, 'Z');
    });
    return cells.join();
  });
  return mysql.raw(`(${rows.join('),(')})`);
}
