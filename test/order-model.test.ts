// Random sequences of everything that can happen to orders, held against a small model.
import fc from 'fast-check';
import { eventually, Instance, item, outcomeOf, useDeployment } from './support/index.js';

const deployment = useDeployment();
let app: Instance;

beforeAll(async () => {
  app = await deployment.start();
});

const LIMIT = 3;
const ITEM_LIMITS: Record<string, number> = { a: 2, b: Infinity };
const HOLDS = ['reserved', 'submitted'];

/** What the manual says, written as plainly as possible. */
class Model {
  totals: Record<string, number> = { a: 3, b: 4 };
  orders: any[] = [];

  units(matches: (order: any) => boolean) {
    return this.orders.filter(matches).reduce((sum, { quantity }) => sum + quantity, 0);
  }

  stock(sku: string) {
    const held = this.units((o) => o.sku === sku && HOLDS.includes(o.status));
    const sold = this.units((o) => o.sku === sku && (o.status === 'paid' || o.staysSold));
    const total = this.totals[sku];
    return { sku, total, held, sold, available: total - held - sold };
  }

  refusal({ buyerId, sku, quantity }: any) {
    const { available } = this.stock(sku);
    if (quantity > available) return available === 0 ? 'sold_out' : 'insufficient_stock';
    const counts = (o: any) => o.buyerId === buyerId && [...HOLDS, 'paid'].includes(o.status);
    const isOver =
      this.units(counts) + quantity > LIMIT ||
      this.units((o) => counts(o) && o.sku === sku) + quantity > ITEM_LIMITS[sku];
    return isOver ? 'limit_reached' : undefined;
  }

  refundReason(order: any) {
    if (order.status === 'cancelled') return 'order_cancelled';
    if (['paid', 'refunded'].includes(order.status)) return 'already_paid';
    const refusal = order.status === 'expired' ? this.refusal(order) : undefined;
    return refusal === 'limit_reached' ? refusal : refusal && 'no_stock';
  }
}

const step = fc.record({
  kind: fc.constantFrom(
    'buy',
    'buy',
    'buy',
    'pay',
    'pay',
    'submit',
    'cancel',
    'expire',
    'refund',
    'restock',
  ),
  buyerId: fc.constantFrom('ann', 'bob', 'cy'),
  sku: fc.constantFrom('a', 'b'),
  quantity: fc.integer({ min: 1, max: 2 }),
  pick: fc.nat(7),
  restock: fc.boolean(),
});

async function perform(sale: string, model: Model, { kind, pick, restock, ...wish }: any) {
  if (kind === 'buy') {
    const reply = await app.buyer(wish.buyerId, sale).buy(wish.sku, wish.quantity);
    expect(outcomeOf(reply)).toBe(model.refusal(wish) ?? 'reserved');
    if (reply.status < 300) model.orders.push({ ...wish, id: reply.body.id, status: 'reserved' });
    return;
  }
  if (kind === 'restock') {
    const { held, sold } = model.stock(wish.sku);
    const { status } = await app.setStock(sale, wish.sku, pick);
    expect(status).toBe(pick >= held + sold ? 200 : 409);
    if (status === 200) model.totals[wish.sku] = pick;
    return;
  }
  const order = model.orders[pick % model.orders.length];
  if (!order) return;
  const isHold = HOLDS.includes(order.status);
  if (kind === 'pay') {
    const reason = model.refundReason(order);
    const { body } = await app.pay({ id: order.id, amount: 2000, currency: 'USD' });
    expect([body.status, body.reason]).toEqual([reason ? 'refund_due' : 'applied', reason]);
    if (!reason) Object.assign(order, { status: 'paid', paymentId: body.paymentId });
  } else if (kind === 'submit' || kind === 'cancel') {
    const status = kind === 'submit' ? 'submitted' : 'cancelled';
    const reply = await app.buyer(order.buyerId, sale).send(`POST /orders/${order.id}/${kind}`);
    expect(outcomeOf(reply)).toBe(
      isHold || order.status === status ? status : 'invalid_transition',
    );
    if (isHold) order.status = status;
  } else if (kind === 'expire' && isHold) {
    // Time passes for this one order.
    await deployment.sql("UPDATE orders SET expiresAt = '2020-01-01' WHERE id = ?", [order.id]);
    await eventually(async () => expect((await app.order(order.id)).status).toBe('expired'));
    order.status = 'expired';
  } else if (kind === 'refund' && order.paymentId) {
    await app.admin(`POST /payments/${order.paymentId}/refund`, { restock });
    if (order.status === 'paid') Object.assign(order, { status: 'refunded', staysSold: !restock });
  }
}

test.each([
  { mode: 'instant', shards: 1, seed: 1 },
  { mode: 'queued', shards: 3, seed: 2 },
  { mode: 'direct', shards: 1, seed: 3 },
])('$mode mode behaves like the model (seed $seed)', async ({ seed, ...tuning }) => {
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 25, maxLength: 40 }),
    async (steps) => {
      const model = new Model();
      const items = [item('a', 3, { perBuyerLimit: ITEM_LIMITS.a }), item('b', 4)];
      const sale = await app.openSale({ items, perBuyerLimit: LIMIT, tuning });
      for (const each of steps) {
        await perform(sale, model, each);
        expect(await app.audited(sale)).toEqual([model.stock('a'), model.stock('b')]);
      }
      const stored = await app.listAll(`/orders?activityId=${sale}`);
      const statuses = (orders: any[]) => Object.fromEntries(orders.map((o) => [o.id, o.status]));
      expect(statuses(stored)).toEqual(statuses(model.orders));
    },
  );
  await fc.assert(property, { seed, numRuns: 8, endOnFailure: true });
});
