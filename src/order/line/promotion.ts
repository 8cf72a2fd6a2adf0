// The transaction that frees or adds units gives them to the line first, by rank, skipping the
// entries that do not fit. A waitlist and a draw differ only in how the rank was made.
import { closesAt } from '../../activity/index.js';
import { freeOf } from '../../stock/index.js';
import type { LedgerPage } from '../ledger/ledger-page.js';
import { endEntries, findNextInLine } from './entry-table.js';

/** What is owed beyond this stays off sale, marked `promoting`, for the next transaction. */
const MAX_PROMOTIONS = 1000;
const MAX_STEP = 500;

/** Runs at the end of every ledger write. */
export async function advanceLine(page: LedgerPage): Promise<void> {
  const { locked, activity } = page;
  if (page.mayHaveRoom) {
    const isOwedMore = mayPromote(page) && (await promote(page));
    for (const counters of locked.stock) {
      const promoting = isOwedMore && counters.waiting > 0 && freeOf(counters) > 0 ? 1 : 0;
      locked.hasChanges ||= promoting !== counters.promoting;
      counters.promoting = promoting;
    }
  }
  // Whoever leaves before a draw is not in it. After it, its public list must not change.
  const how = activity.drawAt && !activity.drawnAt ? 'delete' : 'keep';
  const ids = page.leftLine.map(({ id }) => id);
  locked.writes.push((sql) => endEntries(sql, activity.no, ids, how));
}

function mayPromote({ activity, now }: LedgerPage): boolean {
  return +now < closesAt(activity) && (!activity.drawAt || activity.drawnAt !== null);
}

/** Returns whether it stopped before the line was served. */
async function promote(page: LedgerPage): Promise<boolean> {
  const { sql, stock } = page.locked;
  let after = '';
  for (let promoted = 0, step = 0; promoted < MAX_PROMOTIONS;) {
    const items = stock.flatMap((counters, item) =>
      counters.waiting > 0 && freeOf(counters) > 0 ? { item, free: freeOf(counters) } : [],
    );
    if (items.length === 0) return false;
    // As many as could fit, and more each time that they did not.
    const free = items.reduce((sum, each) => sum + each.free, 0);
    step = Math.min(MAX_STEP, Math.max(free, step * 4));
    const entries = await findNextInLine(sql, page.activity.no, items, after, step);
    if (entries.length === 0) return false;
    await page.loadOrders(entries.map(({ orderId }) => orderId));
    await page.loadHoldings(entries.map(({ buyerId }) => buyerId));
    for (const { orderId, buyerId, item, quantity, ranking } of entries) {
      const order = page.order(orderId);
      const fits =
        quantity <= freeOf(page.countersOf(item)) && page.isWithinLimits(buyerId, item, quantity);
      if (order?.status === 'waiting' && fits) {
        page.move(order, 'reserved');
        promoted++;
      }
      after = ranking;
    }
  }
  return true;
}
