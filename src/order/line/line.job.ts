// What the clock does to lines: it holds the draw, and turns away those still waiting at the end.
// It also serves a line that one transaction could not, or that fits a limit that was raised.
import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { closesAt, StateFlags, type Activity, type StateFlag } from '../../activity/index.js';
import { Clock, Jobs } from '../../platform/index.js';
import type { LedgerPage } from '../ledger/ledger-page.js';
import { Ledger } from '../ledger/ledger.js';
import { findAnyWaiting } from './entry-table.js';

const BATCH_SIZE = 1000;

@Injectable()
export class LineJob {
  /** The revisions under whose limits the line has been served. */
  private readonly served = new WeakSet<Activity>();

  constructor(
    private readonly flags: StateFlags,
    private readonly ledger: Ledger,
    private readonly jobs: Jobs,
    private readonly clock: Clock,
  ) {}

  @Interval(250)
  tend(): void {
    for (const flag of this.flags.all().filter((each) => this.needsWork(each))) {
      const { no } = flag.activity;
      this.jobs.runOnWorker(`line ${no}`, async () => {
        for (let hasMore = true; hasMore && !this.jobs.stopping;) {
          const { flag: after } = await this.ledger.write(no, takeStep);
          this.served.add(after.activity);
          hasMore = this.needsWork(after);
        }
      });
    }
  }

  private needsWork({ activity, stock, hasLine }: StateFlag): boolean {
    const now = this.clock.now();
    if (stock.some(({ promoting }) => promoting)) return true;
    if (now >= closesAt(activity)) return hasLine;
    return isDrawDue(activity, now) || (hasLine && !this.served.has(activity));
  }
}

function isDrawDue({ drawAt, drawnAt }: Activity, now: number): boolean {
  return drawAt !== null && drawnAt === null && now >= +drawAt;
}

/** Entries were ranked when they were made, so a draw only has to let the promotions begin. */
async function takeStep(page: LedgerPage): Promise<void> {
  const { activity, now, locked } = page;
  page.mayHaveRoom = true;
  if (+now < closesAt(activity)) {
    if (isDrawDue(activity, +now)) locked.revise({ drawnAt: now });
    return;
  }
  const ids = await findAnyWaiting(locked.sql, activity.no, BATCH_SIZE);
  await page.loadOrders(ids);
  for (const order of ids.flatMap((id) => page.order(id) ?? [])) {
    page.move(order, 'rejected', { reason: 'ended' });
  }
}
