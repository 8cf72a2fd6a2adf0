// What buyers and admins do to an order that holds stock. Changes that arrive together share a
// transaction, and one that is refused does not disturb the others.
import { Injectable } from '@nestjs/common';
import {
  Batcher,
  invalidField,
  invalidTransition,
  notFound,
  Problem,
} from '../../platform/index.js';
import type { LedgerPage } from '../ledger/ledger-page.js';
import { Ledger } from '../ledger/ledger.js';
import { orderKeyOf } from '../order-id.js';
import { isHold } from '../order-status.js';
import type { Order } from '../order.entity.js';
import { orderViewOf, type OrderView } from '../order.view.js';
import type { SubmitInput } from './checkout.dto.js';

/** A buyer reaches only their own orders, through their activity. An admin gives just the id. */
export interface OrderRef {
  orderId: string;
  owner?: { buyerId: string; activityNo: number };
}

type Change = (page: LedgerPage, order: Order) => Order;

interface Request {
  id: string;
  buyerId?: string;
  change: Change;
}

const NO_ORDER = notFound('order');

@Injectable()
export class Checkout {
  private readonly requests = new Batcher<number, Request, OrderView | Problem>({
    run: (activityNo, requests) => this.changeAll(activityNo, requests),
    maxSize: 500,
  });

  constructor(private readonly ledger: Ledger) {}

  /** Submitting again corrects the details, and gains no more time. */
  submit(ref: OrderRef, input: SubmitInput): Promise<OrderView> {
    return this.request(ref, (page, order) => {
      const details = {
        address: input.address ?? order.address,
        paymentMethod: input.paymentMethod ?? order.paymentMethod,
      };
      if (order.status === 'submitted') {
        const { address, paymentMethod } = order;
        const isSame = JSON.stringify(details) === JSON.stringify({ address, paymentMethod });
        return isSame ? order : page.amend(order, details);
      }
      const payBy = page.inSeconds(page.activity.paySeconds);
      const expiresAt = order.expiresAt && order.expiresAt > payBy ? order.expiresAt : payBy;
      return page.move(order, 'submitted', { ...details, expiresAt });
    });
  }

  cancel(ref: OrderRef): Promise<OrderView> {
    const reason = ref.owner ? 'by_buyer' : 'by_admin';
    return this.request(ref, (page, order) =>
      order.status === 'cancelled' ? order : page.move(order, 'cancelled', { reason }),
    );
  }

  extend(ref: OrderRef, expiresAt: Date): Promise<OrderView> {
    return this.request(ref, (page, order) => {
      if (!isHold(order.status) || !order.expiresAt) {
        throw invalidTransition(`The order is ${order.status}, and holds no stock`);
      }
      if (expiresAt < order.expiresAt) {
        throw invalidField('expiresAt', `must not be before ${order.expiresAt.toISOString()}`);
      }
      return expiresAt > order.expiresAt ? page.amend(order, { expiresAt }) : order;
    });
  }

  private async request({ orderId, owner }: OrderRef, change: Change): Promise<OrderView> {
    const key = orderKeyOf(orderId);
    if (!key || (owner && owner.activityNo !== key.activityNo)) throw NO_ORDER;
    const request = { id: key.id, buyerId: owner?.buyerId, change };
    const result = await this.requests.add(key.activityNo, request);
    if (result instanceof Problem) throw result;
    return result;
  }

  private async changeAll(no: number, requests: Request[]): Promise<(OrderView | Problem)[]> {
    const { result } = await this.ledger.write(no, async (page) => {
      await page.loadOrders(requests.map(({ id }) => id));
      return requests.map((request) => changeOne(page, request));
    });
    return result;
  }
}

function changeOne(page: LedgerPage, { id, buyerId, change }: Request): OrderView | Problem {
  const order = page.order(id);
  if (!order || (buyerId !== undefined && order.buyerId !== buyerId)) return NO_ORDER;
  try {
    return orderViewOf(change(page, page.expireIfDue(order)), page.activity);
  } catch (error) {
    if (error instanceof Problem) return error;
    throw error;
  }
}
