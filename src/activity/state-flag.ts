// An activity and its stock as of one commit. Everything that buyers are told from memory follows
// from this and the time.
import { Problem } from '../platform/index.js';
import { availableOf, type Counters } from '../stock/index.js';
import {
  closesAt,
  isPaused,
  type Activity,
  type ActivityState,
  type Progress,
} from './activity.entity.js';

export const ITEM_STATES = ['available', 'all_held', 'sold_out'] as const;
export type ItemState = (typeof ITEM_STATES)[number];

/** What a buyer hears in each state that takes no orders. */
export const REFUSALS = {
  draft: new Problem('not_found', { detail: 'No such activity' }),
  upcoming: new Problem('not_started'),
  paused: new Problem('paused'),
  ended: new Problem('ended'),
  all_held: new Problem('sold_out', { mayReturn: true }),
  sold_out: new Problem('sold_out', { mayReturn: false }),
} satisfies Record<Exclude<ActivityState, 'open'>, Problem>;

export function itemStateOf(counters: Counters, isDrawn = false): ItemState {
  if (availableOf(counters) > 0 && !isDrawn) return 'available';
  return counters.held > 0 ? 'all_held' : 'sold_out';
}

export class StateFlag {
  readonly seq: number;
  readonly announcedState: ActivityState;
  readonly retiredAt: Date | null;
  readonly hasHolds: boolean;
  readonly hasLine: boolean;
  private readonly stockState: ActivityState;

  constructor(
    readonly activity: Activity,
    readonly stock: readonly Readonly<Counters>[],
    progress: Progress,
  ) {
    this.seq = progress.seq;
    this.announcedState = progress.announcedState;
    this.retiredAt = progress.retiredAt;
    this.hasHolds = stock.some(({ held }) => held > 0);
    this.hasLine = stock.some(({ waiting }) => waiting > 0);
    const states = new Set(stock.map((counters) => itemStateOf(counters)));
    if (states.has('available')) this.stockState = 'open';
    else this.stockState = states.has('all_held') ? 'all_held' : 'sold_out';
  }

  /** Whether orders for this activity can be in Redis. */
  get hasGate(): boolean {
    const { publishedAt, mode, drawAt } = this.activity;
    return publishedAt !== null && mode !== 'direct' && !drawAt && !this.retiredAt;
  }

  stateAt(now: number): ActivityState {
    const { activity } = this;
    if (!activity.publishedAt) return 'draft';
    // Closing is final at once, even if this instance's clock is a little behind.
    if (activity.closedAt || now >= closesAt(activity)) return 'ended';
    if (isPaused(activity)) return 'paused';
    if (now < activity.startsAt.getTime()) return 'upcoming';
    if (!activity.drawAt) return this.stockState;
    // A draw is open for entries. What it leaves over is not for sale.
    if (now < activity.drawAt.getTime() && !activity.drawnAt) return 'open';
    return this.hasHolds || !activity.drawnAt ? 'all_held' : 'sold_out';
  }
}

/** One transaction's effect on an activity. */
export interface Commit {
  previousSeq: number;
  flag: StateFlag;
}
