// The ledger's decision on attempts, the same for every mode: skip what it has, then check the
// window, the stock and the limits again. A bad attempt is refused by itself.
import { Injectable } from '@nestjs/common';
import { closedReasonAt } from '../../activity/index.js';
import { Batcher, Metrics } from '../../platform/index.js';
import { availableOf, type Attempt, type Claim } from '../../stock/index.js';
import type { Rejection } from '../order-status.js';
import { MAX_ORDERS_PER_COMMIT, type Order } from '../order.entity.js';
import type { LedgerPage } from './ledger-page.js';
import { Ledger } from './ledger.js';
import { findIds } from './order-table.js';

export type Decision =
  | { outcome: 'recorded'; order: Order }
  | { outcome: 'known' }
  | { outcome: 'refused'; reason: Rejection; orderIds?: string[] };

const KNOWN: Decision = { outcome: 'known' };

@Injectable()
export class Recorder {
  private readonly batches = new Batcher<number, Attempt | Claim, Decision>({
    run: (activityNo, attempts) => this.decideAll(activityNo, attempts),
    maxSize: MAX_ORDERS_PER_COMMIT,
    maxOut: 4,
    maxWaiting: 100_000,
  });

  constructor(
    private readonly ledger: Ledger,
    private readonly metrics: Metrics,
  ) {}

  /** A claim was promised an answer, so it becomes an order even when it is rejected. */
  async record(activityNo: number, claims: Claim[]): Promise<void> {
    await this.batches.addAll(activityNo, claims);
  }

  /** An attempt that passed no gate leaves nothing behind when it is refused. */
  decide(activityNo: number, attempt: Attempt): Promise<Decision> {
    return this.batches.add(activityNo, attempt);
  }

  private async decideAll(no: number, attempts: (Attempt | Claim)[]): Promise<Decision[]> {
    const startedAt = performance.now();
    const work = async (page: LedgerPage): Promise<[Decision[], waitedMs: number]> => {
      const known = await findKnownIds(page, attempts);
      const decisions = attempts.map((attempt) =>
        known.has(attempt.orderId) || page.written.has(attempt.orderId)
          ? KNOWN
          : decideOne(page, attempt),
      );
      const oldest = Math.min(+page.now, ...page.versions.map(({ createdAt }) => +createdAt));
      return [decisions, +page.now - oldest];
    };
    const { result } = await this.ledger.write(no, work, { waitForGate: false });
    const [decisions, waitedMs] = result;
    this.metrics.claimToCommit.observe((waitedMs + performance.now() - startedAt) / 1000);
    return decisions;
  }
}

/**
 * A buyer's holdings show their order ids too, which saves a query. Attempts on an item that is
 * gone need no holdings, so a sold-out backlog is shed by primary key alone.
 */
async function findKnownIds(page: LedgerPage, attempts: Attempt[]): Promise<Set<string>> {
  const buyerIds: string[] = [];
  const ids: string[] = [];
  let firstId: string | null = null;
  for (const { item, buyerId, orderId } of attempts) {
    if (firstId === null || orderId < firstId) firstId = orderId;
    if (page.hasLimits && availableOf(page.countersOf(item)) > 0) buyerIds.push(buyerId);
    else ids.push(orderId);
  }
  const rows = [
    ...(await page.loadHoldings(buyerIds, firstId)),
    ...(await findIds(page.locked.sql, page.activity.no, ids)),
  ];
  return new Set(rows.map(({ id }) => id));
}

function decideOne(page: LedgerPage, attempt: Attempt | Claim): Decision {
  const { activity, now } = page;
  const { buyerId, item, quantity } = attempt;
  const isClaim = 'acceptedAt' in attempt;
  const acceptedAt = isClaim ? attempt.acceptedAt : +now;
  const isTooOld = +now - acceptedAt > (activity.maxPendingSeconds ?? Infinity) * 1000;
  const reason =
    closedReasonAt(activity, acceptedAt) ??
    (isTooOld ? 'timed_out' : page.refusalOf(buyerId, item, quantity));
  if (reason && !isClaim) {
    const held = reason === 'limit_reached' ? page.countedOrdersOf(buyerId) : undefined;
    return { outcome: 'refused', reason, orderIds: held?.map(({ id }) => id) };
  }
  const order = page.add(
    attempt,
    page.dateOf(acceptedAt),
    reason ? 'rejected' : 'reserved',
    reason,
  );
  return { outcome: 'recorded', order };
}
