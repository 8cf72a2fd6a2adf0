// Every write to an activity, its stock, its orders or their payments happens here: in one
// transaction that takes the activity's row lock first and raises its seq last.
import { Injectable } from '@nestjs/common';
import { Database, notFound, Outbox, type DomainEvent, type Sql } from '../platform/index.js';
import { StockTable, type Counters } from '../stock/index.js';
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
    this.seq = before.seq + 1;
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
      const flag = await this.save(locked);
      const hasEvents = await this.writeEvents(locked);
      return { result, flag, previousSeq: locked.before.seq, hasEvents };
    });
    this.flags.accept(outcome.flag);
    if (hasEvents) void this.outbox.filled.emit();
    return outcome;
  }

  private async lock(sql: Sql, no: number): Promise<LockedActivity> {
    const [row] = await sql.query<(Progress & { revision: number })[]>(
      'SELECT seq, revision, announcedState, retiredAt FROM activities WHERE no = ? FOR UPDATE',
      [no],
    );
    if (!row) throw notFound('activity');
    const known = this.flags.inMemoryByNo(no)?.activity;
    const activity =
      known?.revision === row.revision ? known : await sql.findOneByOrFail(ActivityRow, { no });
    // The time comes with this read: the statement above took its own before it waited.
    const { stock, now } = await this.stockTable.read(sql, [no]);
    return new LockedActivity(sql, now, new StateFlag(activity, stock.get(no) ?? [], row));
  }

  private async save(locked: LockedActivity): Promise<StateFlag> {
    const { sql, activity, stock, before, seq, now } = locked;
    const draft = new StateFlag(activity, stock, before);
    const announcedState = draft.stateAt(now.getTime());
    if (announcedState !== before.announcedState) {
      const data = activityViewOf(draft, now.getTime());
      locked.events.push(() => [{ type: `activity.${announcedState}`, data }]);
    } else if (!locked.hasChanges) {
      return before;
    }
    // A claim that was long on its way can still make a hold, which the jobs must see to its end.
    const retiredAt = draft.hasHolds ? null : locked.retiredAt;
    const isRevised = activity !== before.activity;
    if (isRevised) {
      await sql.update(ActivityRow, activity.no, { ...activity });
      await this.stockTable.remove(sql, activity.no);
    }
    await this.stockTable.save(sql, activity, stock, isRevised ? [] : before.stock);
    await sql.query(
      'UPDATE activities SET seq = ?, announcedState = ?, retiredAt = ?, updatedAt = ? WHERE no = ?',
      [seq, announcedState, retiredAt, now, activity.no],
    );
    return new StateFlag(activity, stock, { seq, announcedState, retiredAt });
  }

  private async writeEvents({ sql, now, events, activity }: LockedActivity): Promise<boolean> {
    if (events.length === 0 || activity.rehearsal) return false;
    return this.outbox.write(sql, now, () => events.flatMap((make) => make()));
  }
}
