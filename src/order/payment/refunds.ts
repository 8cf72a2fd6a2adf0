// Finds payments, and notes the refunds that the shop has made.
import { Injectable } from '@nestjs/common';
import { LessThan } from 'typeorm';
import { ActivityTable } from '../../activity/index.js';
import { Clock, Database, notFound, numberBelow, type Sql } from '../../platform/index.js';
import { Ledger } from '../ledger/ledger.js';
import { orderKeyOf } from '../order-id.js';
import type { PaymentQuery } from './payment.dto.js';
import { PaymentRow } from './payment.entity.js';

@Injectable()
export class Refunds {
  constructor(
    private readonly database: Database,
    private readonly ledger: Ledger,
    private readonly activities: ActivityTable,
    private readonly clock: Clock,
  ) {}

  /** Newest first, and one more than the limit if there are more. */
  async listPayments(query: PaymentQuery): Promise<PaymentRow[]> {
    const { status, activityId, orderId } = query;
    const where = {
      no: LessThan(numberBelow(query)),
      ...(status && { status }),
      ...(activityId && { activityNo: await this.activities.numberOf(activityId) }),
      ...(orderId && { orderId: orderKeyOf(orderId)?.id ?? orderId }),
    };
    return this.database.run((sql) =>
      sql.find(PaymentRow, { where, order: { no: 'DESC' }, take: query.limit + 1 }),
    );
  }

  /** Only the first call counts. Only the payment that paid for an order changes that order. */
  async refund(paymentId: string, restock: boolean): Promise<PaymentRow> {
    const payment = await this.database.run((sql) => sql.findOneBy(PaymentRow, { paymentId }));
    if (!payment) throw notFound('payment');
    if (payment.status === 'refunded') return payment;
    if (payment.status === 'refund_due' || payment.activityNo === null) {
      return this.database.run((sql) => markRefunded(sql, payment, new Date(this.clock.now())));
    }
    const { result } = await this.ledger.write(payment.activityNo, async (page) => {
      await page.loadOrders([payment.orderId]);
      const order = page.order(payment.orderId);
      if (order?.status === 'paid') page.move(order, 'refunded', { restocked: restock });
      return markRefunded(page.locked.sql, payment, page.now);
    });
    return result;
  }
}

async function markRefunded(sql: Sql, { no, status }: PaymentRow, now: Date): Promise<PaymentRow> {
  await sql.update(PaymentRow, { no, status }, { status: 'refunded', refundedAt: now });
  return sql.findOneByOrFail(PaymentRow, { no });
}
