// The one batching helper, used at every hop. Items that arrive together leave together, and a
// batch leaves as soon as the one before it is done, so a lone item waits for nothing.
import { isUnavailable, unavailable } from './problem.js';

const OVERLOADED = unavailable('Too much work is waiting');

interface Options<Key, Item, Result> {
  /** Answers a batch with one result for each item, in the same order. */
  run: (key: Key, items: Item[]) => Promise<readonly Result[]> | Promise<void>;
  maxSize?: number;
  /** Past this many waiting items, over all keys, new ones are refused. */
  maxWaiting?: number;
}

interface Entry<Item, Result> {
  item: Item;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

/** Items with the same key share batches, in order. Different keys do not wait for each other. */
export class Batcher<Key, Item, Result = void> {
  private readonly lanes = new Map<Key, Entry<Item, Result>[]>();
  private readonly draining = new Set<Promise<void>>();
  private waiting = 0;

  constructor(private readonly options: Options<Key, Item, Result>) {}

  add(key: Key, item: Item): Promise<Result> {
    if (this.waiting >= (this.options.maxWaiting ?? 20_000)) return Promise.reject(OVERLOADED);
    const lane = this.lanes.get(key) ?? this.open(key);
    this.waiting++;
    return new Promise((resolve, reject) => lane.push({ item, resolve, reject }));
  }

  /** Resolves when all that was added has been answered. */
  async idle(): Promise<void> {
    await Promise.all(this.draining);
  }

  private open(key: Key): Entry<Item, Result>[] {
    const lane: Entry<Item, Result>[] = [];
    this.lanes.set(key, lane);
    const drained = this.drain(key, lane).then(() => void this.draining.delete(drained));
    this.draining.add(drained);
    return lane;
  }

  private async drain(key: Key, lane: Entry<Item, Result>[]): Promise<void> {
    do {
      // The rest of this turn's requests get to join.
      await new Promise(setImmediate);
      const batch = this.take(lane, this.options.maxSize ?? 1000);
      try {
        const items = batch.map(({ item }) => item);
        const results = await this.options.run(key, items);
        batch.forEach(({ resolve }, index) => resolve(results?.[index] as Result));
      } catch (error) {
        // Those behind would only wait out the same outage, each batch in its turn.
        const behind = isUnavailable(error) ? this.take(lane, lane.length) : [];
        for (const { reject } of [...batch, ...behind]) reject(error);
      }
    } while (lane.length > 0);
    this.lanes.delete(key);
  }

  private take(lane: Entry<Item, Result>[], count: number): Entry<Item, Result>[] {
    const entries = lane.splice(0, count);
    this.waiting -= entries.length;
    return entries;
  }
}
