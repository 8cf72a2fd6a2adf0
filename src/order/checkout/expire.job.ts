// Ends holds that are past their deadline, and records the states that the clock brings about.
import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { StateFlags, type StateFlag } from '../../activity/index.js';
import { Clock, Database, Jobs } from '../../platform/index.js';
import type { LedgerPage } from '../ledger/ledger-page.js';
import { Ledger } from '../ledger/ledger.js';
import { findActivitiesWithDueHolds, findDueHolds } from '../ledger/order-table.js';

/** The lock is let go after this many, so that a running sale gets its turn. */
const BATCH_SIZE = 2000;

@Injectable()
export class ExpireJob {
  constructor(
    private readonly flags: StateFlags,
    private readonly ledger: Ledger,
    private readonly database: Database,
    private readonly jobs: Jobs,
    private readonly clock: Clock,
  ) {}

  @Interval(250)
  expire(): void {
    this.jobs.runOnWorker('find due holds', async () => {
      const flags = this.flags.all();
      const now = this.clock.now();
      const holding = flags.filter(({ hasHolds }) => hasHolds).map(numberOf);
      const due = await this.database.run((sql) => findActivitiesWithDueHolds(sql, holding));
      const moved = flags.filter((flag) => flag.stateAt(now) !== flag.announcedState);
      for (const no of [...due, ...moved.map(numberOf)]) {
        this.jobs.run(`expire ${no}`, () => this.expireAll(no));
      }
    });
  }

  /** Any write announces a change of state, even one that finds no hold to end. */
  private async expireAll(activityNo: number): Promise<void> {
    const expireSome = async (page: LedgerPage): Promise<boolean> => {
      const due = await findDueHolds(page.locked.sql, activityNo, page.now, BATCH_SIZE);
      for (const order of due) page.move(order, 'expired');
      return due.length === BATCH_SIZE;
    };
    for (let hasMore = true; hasMore && !this.jobs.stopping;) {
      hasMore = (await this.ledger.write(activityNo, expireSome, { waitForGate: false })).result;
    }
  }
}

function numberOf({ activity }: StateFlag): number {
  return activity.no;
}
