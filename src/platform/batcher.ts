// The one batching helper, used at every hop. Items that arrive together leave together, and a
// batch leaves as soon as the one before it is done, so a lone item waits for nothing.
import { isUnavailable, unavailable } from './problem.js';

const OVERLOADED = unavailable('Too much work is waiting');

interface Options<Key, Item, Result> {
  /** Answers a batch with one result for each item, in the same order. */
  run: (key: Key, items: Item[]) => Promise<readonly Result[]> | Promise<void>;
  maxSize?: number;
  /**
   * A batch of this size leaves at once, even while others are out. The server then works on one
   * while this process gathers the next.
   */
  eagerSize?: number;
  /** Past this many unanswered items, over all keys, new ones are refused. */
  maxWaiting?: number;
  /** The same for each key, where one key must not crowd out the others. */
  maxWaitingPerKey?: number;
}

interface Lane<Item, Result> {
  entries: { item: Item; resolve: (result: Result) => void; reject: (error: unknown) => void }[];
  /** Batches that are out, and a departure that is due at the end of this turn. */
  busy: number;
}

/** Items with the same key share batches, in order. Different keys do not wait for each other. */
export class Batcher<Key, Item, Result = void> {
  private readonly lanes = new Map<Key, Lane<Item, Result>>();
  private readonly idleListeners: (() => void)[] = [];
  private waiting = 0;

  constructor(private readonly options: Options<Key, Item, Result>) {}

  add(key: Key, item: Item): Promise<Result> {
    const { maxWaiting = 20_000, maxWaitingPerKey } = this.options;
    const isKeyFull = maxWaitingPerKey && this.lanes.get(key)?.entries.length === maxWaitingPerKey;
    if (isKeyFull || this.waiting >= maxWaiting) return Promise.reject(OVERLOADED);
    this.waiting++;
    return new Promise((resolve, reject) => {
      let lane = this.lanes.get(key);
      if (!lane) this.lanes.set(key, (lane = { entries: [], busy: 0 }));
      lane.entries.push({ item, resolve, reject });
      if (lane.entries.length === this.options.eagerSize) void this.send(key, lane);
      else if (lane.busy === 0) this.proceed(key, lane);
    });
  }

  /** Resolves when all that was added has been answered. */
  async idle(): Promise<void> {
    if (this.lanes.size > 0) await new Promise<void>((done) => this.idleListeners.push(done));
  }

  private proceed(key: Key, lane: Lane<Item, Result>): void {
    if (lane.busy > 0) return;
    if (lane.entries.length === 0) {
      this.lanes.delete(key);
      if (this.lanes.size === 0) for (const listener of this.idleListeners.splice(0)) listener();
      return;
    }
    lane.busy++;
    // The rest of this turn's requests get to join.
    setImmediate(() => {
      lane.busy--;
      if (lane.entries.length > 0) void this.send(key, lane);
      else this.proceed(key, lane);
    });
  }

  private async send(key: Key, lane: Lane<Item, Result>): Promise<void> {
    let batch = lane.entries.splice(0, this.options.maxSize ?? 1000);
    lane.busy++;
    try {
      const items = batch.map(({ item }) => item);
      const results = await this.options.run(key, items);
      batch.forEach(({ resolve }, index) => resolve(results?.[index] as Result));
    } catch (error) {
      // Those behind would only wait out the same outage, each batch in its turn.
      if (isUnavailable(error)) batch = batch.concat(lane.entries.splice(0));
      for (const { reject } of batch) reject(error);
    }
    this.waiting -= batch.length;
    lane.busy--;
    this.proceed(key, lane);
  }
}
