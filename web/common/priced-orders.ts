// Orders from many sales, each with the decimals of its currency, which only a sale tells.
import { call, salePath } from './api.js';
import type { Currency, List, Order, Sale } from './shapes.js';

export type PricedOrder = Order & Currency;

const digitsByCurrency = new Map<string, number>();

export async function withDigits(page: List<Order>): Promise<List<PricedOrder>> {
  const data: PricedOrder[] = [];
  for (const order of page.data) {
    const currencyDigits =
      digitsByCurrency.get(order.currency) ??
      (await call<Sale>(`GET ${salePath(order.activityId)}`)).currencyDigits;
    digitsByCurrency.set(order.currency, currencyDigits);
    data.push({ ...order, currencyDigits });
  }
  return { ...page, data };
}
