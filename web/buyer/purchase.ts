// The way to an order, for any client to follow: get a code, keep it, and send that same code
// until the answer is certain. A code makes at most one order, so sending it again is always safe.
import { ApiError, asApiError, jittered, salePath } from '../common/api.js';
import type { Order } from '../common/shapes.js';
import { Stored } from '../common/stored.js';
import { callAsBuyer } from './token.js';

export interface Choice {
  sku: string;
  quantity: number;
}

const WAIT_SECONDS = 10;
const FIRST_PAUSE_MS = 400;
const LONGEST_PAUSE_MS = 8000;
/** At the opening, the instance that answers may be a moment behind the one that told the time. */
const EARLY_TRIES = 3;

export class Purchase {
  private readonly path: string;
  private readonly attempt: Stored<Choice & { code: string }>;
  private isAbandoned = false;

  constructor(
    saleId: string,
    private readonly onRetry: () => void,
  ) {
    this.path = salePath(saleId);
    this.attempt = new Stored(`seckill.attempt.${saleId}`);
  }

  /** What was being bought when the page was left or reloaded. `buy` goes on with it. */
  get unfinished(): Choice | undefined {
    return this.attempt.value;
  }

  /** Sends nothing more. The code is kept for the next visit. */
  abandon(): void {
    this.isAbandoned = true;
  }

  /** Returns a decided order, or throws the refusal. */
  async buy({ sku, quantity }: Choice): Promise<Order> {
    if (!this.attempt.value) {
      const { code } = await this.insist(() =>
        callAsBuyer<{ code: string }>(`POST ${this.path}/codes`),
      );
      this.attempt.set({ code, sku, quantity });
    }
    try {
      const order = await this.insist(() => this.decide());
      this.attempt.set(undefined);
      return order;
    } catch (error) {
      // A token that ran out says nothing about the order, so the code is kept for the next one.
      if (!this.isAbandoned && asApiError(error).status !== 401) this.attempt.set(undefined);
      throw error;
    }
  }

  /** Joins the waitlist or the draw. A repeat returns the same entry, so this needs no code. */
  enter(choice: Choice): Promise<Order> {
    return this.insist(() => callAsBuyer<Order>(`POST ${this.path}/entries`, choice));
  }

  private async decide(): Promise<Order> {
    let order = await callAsBuyer<Order>(`POST ${this.path}/orders`, this.attempt.value);
    while (order.status === 'pending') {
      this.stopIfAbandoned();
      const route = `GET ${this.path}/orders/${order.id}?wait=${WAIT_SECONDS}`;
      order = await callAsBuyer<Order>(route).catch((error: unknown) => {
        // The claim was lost before it was recorded, and its code can make it again.
        throw asApiError(error).status === 404 ? new ApiError(0, { code: 'no_reply' }) : error;
      });
    }
    return order;
  }

  private async insist<T>(request: () => Promise<T>): Promise<T> {
    for (let tries = 0; ; tries++) {
      try {
        const result = await request();
        this.stopIfAbandoned();
        return result;
      } catch (caught) {
        const error = asApiError(caught);
        const isEarly = error.problem.code === 'not_started' && tries < EARLY_TRIES;
        if (!error.isPassing && !isEarly) throw error;
        if (tries > 0) this.onRetry();
        const pauseMs = Math.min(FIRST_PAUSE_MS * 2 ** tries, LONGEST_PAUSE_MS);
        await new Promise((done) =>
          setTimeout(done, jittered(Math.max(pauseMs, error.retryAfterMs))),
        );
        this.stopIfAbandoned();
      }
    }
  }

  private stopIfAbandoned(): void {
    if (this.isAbandoned) throw new ApiError(499, { code: 'abandoned' });
  }
}
