// Every write to an activity, its stock, its orders or their payments happens here: in one
// transaction that takes the activity's row lock first and raises its seq last.
import { Injectable } from '@nestjs/common';
import {
  Database,
  notFound,
  Outbox,
  pipelined,
  type DomainEvent,
  type Sql,
  type Statements,
} from '../platform/index.js';
import { StockHistory, StockTable, type Counters } from '../stock/index.js';
import { ActivityRow, type Activity, type Progress } from './activity.entity.js';
import { activityViewOf } from './activity.view.js';
import { StateFlag, type Commit } from './state-flag.js';
import { StateFlags } from './state-flags.js';

/** An activity while its lock is held. Changes to it are saved when the work is done. */
export class LockedActivity {
  activity: Activity;
  stock: Counters[];
  retiredAt: Date | null;
  /** The seq of this commit, with which changed orders are stamped. */
  readonly seq: number;
  hasChanges = false;
  /** Statements that go out with the counters, in one round trip. */
  readonly writes: ((sql: Statements) => Promise<unknown>)[] = [];
  /** Makers of events, which are called only if someone listens. */
  readonly events: (() => DomainEvent[])[] = [];

  constructor(
    readonly sql: Sql,
    /** MySQL's time just after the lock was taken. */
    readonly now: Date,
    readonly before: StateFlag,
  ) {
    this.activity = before.activity;
    this.stock = before.stock.map((counters) => ({ ...counters }));
    this.retiredAt = before.retiredAt;
    this.seq = Math.max(before.seq + 1, +now);
  }

  revise(changes: Partial<Activity>): void {
    this.activity = { ...this.activity, ...changes, revision: this.before.activity.revision + 1 };
    this.hasChanges = true;
  }
}

interface Outcome<Result> extends Commit {
  result: Result;
}

@Injectable()
export class ActivityLock {
  constructor(
    private readonly database: Database,
    private readonly stockTable: StockTable,
    private readonly history: StockHistory,
    private readonly flags: StateFlags,
    private readonly outbox: Outbox,
  ) {}

  /** `work` may run more than once, so it must change nothing outside the transaction. */
  async run<Result>(
    no: number,
    work: (locked: LockedActivity) => Result | Promise<Result>,
  ): Promise<Outcome<Result>> {
    const { hasEvents, ...outcome } = await this.database.transaction(async (sql) => {
      const locked = await this.lock(sql, no);
      const result = await work(locked);
      const flag = flagAfter(locked);
      const hasEvents = await this.save(locked, flag);
      return { result, flag, previousSeq: locked.before.seq, hasEvents };
    });
    this.flags.accept(outcome.flag);
    if (hasEvents) void this.outbox.filled.emit();
    return outcome;
  }

  private async lock(sql: Sql, no: number): Promise<LockedActivity> {
    const together = pipelined(sql);
    // The time comes with the second statement: the first took its own before it waited.
    const [[row], { stock, now }] = await Promise.all([
      together.query<(Progress & { revision: number })[]>(
        'SELECT seq, revision, announcedState, retiredAt FROM activities WHERE no = ? FOR UPDATE',
        [no],
      ),
      this.stockTable.read(together, [no]),
    ]);
    if (!row) throw notFound('activity');
    const known = this.flags.inMemoryByNo(no)?.activity;
    const activity =
      known?.revision === row.revision ? known : await sql.findOneByOrFail(ActivityRow, { no });
    return new LockedActivity(sql, now, new StateFlag(activity, stock.get(no) ?? [], row));
  }

  /** Returns whether events were written. */
  private async save(locked: LockedActivity, flag: StateFlag): Promise<boolean> {
    const { sql, activity, before, now, events } = locked;
    const isRevised = activity !== before.activity;
    if (isRevised) {
      await sql.update(ActivityRow, activity.no, { ...activity });
      await this.stockTable.remove(sql, activity.no);
    }
    if (flag.announcedState !== before.announcedState) {
      events.push(() => [
        { type: `activity.${flag.announcedState}`, data: activityViewOf(flag, +now) },
      ]);
    }
    const together = pipelined(sql);
    const [hasEvents] = await Promise.all([
      events.length > 0 &&
        !activity.rehearsal &&
        this.outbox.write(together, now, () => events.flatMap((make) => make())),
      ...locked.writes.map((write) => write(together)),
      this.stockTable.save(together, activity, flag.stock, isRevised ? [] : before.stock),
      this.history.note(together, activity.no, now, flag.stock, before.stock),
      flag !== before &&
        together.query(
          'UPDATE activities SET seq = ?, announcedState = ?, retiredAt = ?, updatedAt = ? WHERE no = ?',
          [flag.seq, flag.announcedState, flag.retiredAt, now, activity.no],
        ),
    ]);
    return hasEvents;
  }
}

/** The same flag as before if neither the work nor the clock has changed anything. */
function flagAfter(locked: LockedActivity): StateFlag {
  const { activity, stock, before, seq, now } = locked;
  const unannounced = new StateFlag(activity, stock, before);
  const announcedState = unannounced.stateAt(+now);
  if (!locked.hasChanges && announcedState === before.announcedState) return before;
  // A claim that was long on its way can still make a hold, which the jobs must see to its end.
  const retiredAt = unannounced.hasHolds ? null : locked.retiredAt;
  return new StateFlag(activity, stock, { seq, announcedState, retiredAt });
}
