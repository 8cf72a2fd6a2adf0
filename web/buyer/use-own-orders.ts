// The buyer's orders in one sale, read again only while one of them can still change.
import { useEffect, useRef } from 'preact/hooks';
import { salePath } from '../common/api.js';
import type { List, Order, OrderStatus, Sale } from '../common/shapes.js';
import { useReading, type Reading } from '../common/use-reading.js';
import { buyerToken, callAsBuyer } from './token.js';

export interface OwnOrders extends Reading<Order[]> {
  /** Shows an order as a reply just gave it. */
  put: (order: Order) => void;
}

/** Holders are few, and wait for news of their payment. Those who wait in line can be a crowd. */
const REST_MS: Partial<Record<OrderStatus, number>> = {
  pending: 1500,
  reserved: 4000,
  submitted: 3000,
  waiting: 45_000,
};
const LEAST_GAP_MS = 3000;
const SPREAD_MS = 3000;

export function useOwnOrders(sale: Sale): OwnOrders {
  const readAt = useRef(0);
  const reading = useReading(async () => {
    if (!buyerToken.value) return [];
    readAt.current = performance.now();
    return (await callAsBuyer<List<Order>>(`GET ${salePath(sale.id)}/orders?limit=1000`)).data;
  }, restMsOf);
  const { value: orders = [], reload } = reading;
  const latest = useRef(orders);
  latest.current = orders;

  const isWaiting = orders.some(({ status }) => status === 'waiting');
  const numbers = numbersOf(sale);
  const timer = useRef<number | undefined>(undefined);
  useEffect(() => {
    if (!isWaiting || timer.current !== undefined) return;
    const gapMs = Math.max(0, readAt.current + LEAST_GAP_MS - performance.now());
    const reread = (): void => {
      timer.current = undefined;
      reload();
    };
    timer.current = window.setTimeout(reread, gapMs + Math.random() * SPREAD_MS);
  }, [numbers, isWaiting, reload]);
  useEffect(() => () => clearTimeout(timer.current), []);

  const put = (order: Order): void => {
    reading.set([order, ...latest.current.filter(({ id }) => id !== order.id)]);
    // Only a read tells an entry's place.
    if (order.status === 'waiting') reload();
  };
  return { ...reading, put };
}

function restMsOf(orders: Order[]): number | undefined {
  const times = orders.flatMap(({ status }) => REST_MS[status] ?? []);
  return times.length > 0 ? Math.min(...times) : undefined;
}

/** A line moves only when these do. While a draw takes entries, it does not move at all. */
function numbersOf({ state, draw, items }: Sale): string {
  if (draw && !draw.seed && state === 'open') return '';
  return JSON.stringify([state, items.map(({ available, waiting }) => [available, waiting])]);
}
