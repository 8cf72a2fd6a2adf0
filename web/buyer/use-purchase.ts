// Runs a purchase or an entry for the sale's view, and leads on to the order that it makes.
import { useEffect, useState } from 'preact/hooks';
import { ApiError } from '../common/api.js';
import { linkTo } from '../common/fragment.js';
import type { Order, Sale } from '../common/shapes.js';
import { useAction } from '../common/use-action.js';
import { explain, words } from './language.js';
import { Purchase, type Choice } from './purchase.js';
import { buyerToken } from './token.js';
import type { OwnOrders } from './use-own-orders.js';

export type Way = 'buy' | 'enter';

export interface Buying {
  /** The item that the rest is about. */
  sku?: string;
  isBusy: boolean;
  isSlow: boolean;
  refusal?: string;
  start: (way: Way, choice: Choice) => void;
  dismiss: () => void;
}

export function usePurchase(sale: Sale, orders: OwnOrders): Buying {
  const [sku, setSku] = useState<string>();
  const [isSlow, setSlow] = useState(false);
  const [purchase] = useState(() => new Purchase(sale.id, () => setSlow(true)));
  const { isBusy, error, run } = useAction();

  const show = (order: Order): void => {
    orders.put(order);
    if (order.status === 'rejected') throw new ApiError(409, { code: order.reason ?? '' });
    location.hash = linkTo({ sale: sale.id, order: order.id });
  };
  const start = (way: Way, choice: Choice): void =>
    run(async () => {
      setSku(choice.sku);
      setSlow(false);
      show(await purchase[way](choice));
    });

  useEffect(() => {
    if (purchase.unfinished && buyerToken.value) start('buy', purchase.unfinished);
    return () => purchase.abandon();
  }, [purchase]);

  // The orders that fill the limit may have been made on another device.
  useEffect(() => {
    if (error?.problem.code === 'limit_reached') orders.reload();
  }, [error]);

  const canBuy = error?.problem.code === 'invalid_transition' && !sale.draw;
  const refusal = canBuy ? words.canBuy : error && explain(error.problem);
  return { sku, isBusy, isSlow, refusal, start, dismiss: () => setSku(undefined) };
}
