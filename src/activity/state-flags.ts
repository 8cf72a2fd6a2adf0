// This instance's copy of every live activity's flag. Commits arrive by pub/sub, which is quick but
// loses messages, so the ledger is also reread every second.
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { In } from 'typeorm';
import {
  Batcher,
  Clock,
  invalidTransition,
  Jobs,
  reasonOf,
  Redis,
  Signal,
  StartupError,
  unavailable,
  type Problem,
} from '../platform/index.js';
import type { Counters } from '../stock/index.js';
import { ActivityTable } from './activity-table.js';
import { ACTIVITY_ID } from './activity.dto.js';
import type { Activity, ActivityState } from './activity.entity.js';
import { REFUSALS, StateFlag } from './state-flag.js';

export const FLAG_CHANNEL = 'state-flag';

/** The activity itself is left out: it seldom changes, and its revision says when to read it. */
export interface FlagMessage {
  no: number;
  revision: number;
  seq: number;
  announcedState: ActivityState;
  retiredAt: number | null;
  stock: readonly Counters[];
  /** The orders that the commit decided, for whoever waits on them. */
  orderIds: string[];
}

/** A sale that is over stays in memory this long, for the crowd that still comes. */
const KEEP_RETIRED_MS = 24 * 3600_000;
/** Flags that could not be checked for this long may be wrong, and refuse nobody. */
const STALE_MS = 5000;
const STALE = unavailable('The state of the sale is not known just now');
const DRAW_ONLY = invalidTransition('This sale is a draw: enter it with POST .../entries');

@Injectable()
export class StateFlags implements OnModuleInit {
  /** Raised for each newer flag. */
  readonly changed = new Signal<StateFlag>();
  /** Raised for each commit that any instance publishes. Its gate is in step by then. */
  readonly heard = new Signal<FlagMessage>();

  private readonly byId = new Map<string, StateFlag>();
  private readonly byNo = new Map<number, StateFlag>();
  private rereadAt = 0;

  private readonly readsById = new Batcher<null, string, StateFlag | undefined>({
    run: async (_, ids) => {
      const flags = this.acceptAll(await this.table.find({ where: { id: In([...new Set(ids)]) } }));
      return ids.map((id) => flags.find(({ activity }) => activity.id === id));
    },
  });
  private readonly readsByNo = new Batcher<null, number, StateFlag | undefined>({
    run: async (_, nos) => {
      const flags = this.acceptAll(await this.table.findByNo([...new Set(nos)]));
      return nos.map((no) => flags.find(({ activity }) => activity.no === no));
    },
  });

  constructor(
    private readonly table: ActivityTable,
    private readonly redis: Redis,
    private readonly clock: Clock,
    private readonly jobs: Jobs,
  ) {}

  onModuleInit(): Promise<void> {
    return this.reread().catch((error: unknown) => {
      throw new StartupError(`Cannot use MySQL (DATABASE_URL): ${reasonOf(error)}`);
    });
  }

  @Interval(1000)
  rereadSoon(): void {
    this.jobs.run('reread flags', () => this.reread());
  }

  all(): StateFlag[] {
    return [...this.byNo.values()];
  }

  inMemory(id: string): StateFlag | undefined {
    return this.byId.get(id);
  }

  inMemoryByNo(no: number): StateFlag | undefined {
    return this.byNo.get(no);
  }

  latest(flag: StateFlag): StateFlag {
    return this.byNo.get(flag.activity.no) ?? flag;
  }

  /** A published activity's flag, from the ledger if it is very new or long over. */
  async get(id: string): Promise<StateFlag> {
    const flag =
      this.byId.get(id) ?? (ACTIVITY_ID.test(id) ? await this.readsById.add(null, id) : undefined);
    if (!flag) throw REFUSALS.draft;
    return flag;
  }

  async findByNo(no: number): Promise<StateFlag | undefined> {
    return this.byNo.get(no) ?? this.readsByNo.add(null, no);
  }

  async activitiesByNo(nos: number[]): Promise<Map<number, Activity>> {
    const flags = await Promise.all([...new Set(nos)].map((no) => this.findByNo(no)));
    return new Map(flags.flatMap((flag) => (flag ? [[flag.activity.no, flag.activity]] : [])));
  }

  /** Why the activity takes no orders now, if it does not. */
  refusalOf(flag: StateFlag): Problem | undefined {
    const state = flag.stateAt(this.clock.now());
    if (state !== 'open') return this.ifFresh(REFUSALS[state]);
    return flag.activity.drawAt ? DRAW_ONLY : undefined;
  }

  /** Passes a refusal that rests on a flag only while the flags can be trusted. */
  ifFresh(refusal: Problem): Problem {
    return performance.now() - this.rereadAt < STALE_MS ? refusal : STALE;
  }

  /** Keeps a flag if it is the newest so far. */
  accept(flag: StateFlag): void {
    const { id, no, publishedAt } = flag.activity;
    if (!publishedAt || flag.seq <= (this.byNo.get(no)?.seq ?? 0)) return;
    this.byId.set(id, flag);
    this.byNo.set(no, flag);
    void this.changed.emit(flag);
  }

  async publish(flag: StateFlag, orderIds: string[]): Promise<void> {
    const { activity, seq, announcedState, stock } = flag;
    const { no, revision } = activity;
    const retiredAt = flag.retiredAt?.getTime() ?? null;
    const message: FlagMessage = { no, revision, seq, announcedState, retiredAt, stock, orderIds };
    await this.redis.run((client) =>
      client.publish(this.redis.name(FLAG_CHANNEL), JSON.stringify(message)),
    );
  }

  async hear(message: FlagMessage): Promise<void> {
    const known = this.byNo.get(message.no);
    if (message.seq > (known?.seq ?? 0)) {
      if (known?.activity.revision === message.revision) {
        const retiredAt = message.retiredAt === null ? null : new Date(message.retiredAt);
        this.accept(new StateFlag(known.activity, message.stock, { ...message, retiredAt }));
      } else {
        await this.readsByNo.add(null, message.no);
      }
    }
    await this.heard.emit(message);
  }

  private async reread(): Promise<void> {
    const startedAt = performance.now();
    const before = this.all();
    const rows = await this.table.readSeqs(new Date(this.clock.now() - KEEP_RETIRED_MS));
    const seqs = new Map(rows.map(({ no, seq }) => [no, seq]));
    for (const flag of before) {
      // What was known before the query began cannot be ahead of it, unless it is not the
      // ledger's: a stray message, or MySQL was restored from a backup.
      if (flag.seq > (seqs.get(flag.activity.no) ?? 0)) this.forget(flag);
    }
    const behind = rows.filter(({ no, seq }) => seq > (this.byNo.get(no)?.seq ?? 0));
    if (behind.length > 0) this.acceptAll(await this.table.findByNo(behind.map(({ no }) => no)));
    this.rereadAt = startedAt;
  }

  private acceptAll(flags: StateFlag[]): StateFlag[] {
    const published = flags.filter(({ activity }) => activity.publishedAt);
    for (const flag of published) this.accept(flag);
    return published;
  }

  private forget({ activity }: StateFlag): void {
    this.byId.delete(activity.id);
    this.byNo.delete(activity.no);
  }
}
