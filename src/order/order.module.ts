import { Module } from '@nestjs/common';
import { ActivityModule } from '../activity/index.js';
import { SETTINGS, type Settings } from '../platform/index.js';
import { StockModule } from '../stock/index.js';
import { AdminOrderController } from './admin/admin-order.controller.js';
import { AdminStockController } from './admin/admin-stock.controller.js';
import { Audit } from './admin/audit.js';
import { DeadLetterController } from './admin/dead-letter.controller.js';
import { ShippingList } from './admin/shipping-list.js';
import { BuyerOrders } from './buyer-orders.js';
import { BuyingController } from './buying/buying.controller.js';
import { ClaimQueue } from './buying/claim-queue.js';
import { OrderDesk } from './buying/order-desk.js';
import { OrderFinder } from './buying/order-finder.js';
import { PurchaseCodes } from './buying/purchase-codes.js';
import { Waiters } from './buying/waiters.js';
import { CheckoutController } from './checkout/checkout.controller.js';
import { Checkout } from './checkout/checkout.js';
import { ExpireJob } from './checkout/expire.job.js';
import { GateSync } from './gate/gate-sync.js';
import { GateJobs } from './gate/gate.jobs.js';
import { Ledger } from './ledger/ledger.js';
import { Recorder } from './ledger/recorder.js';
import { Entries } from './line/entries.js';
import { LineController } from './line/line.controller.js';
import { LineJob } from './line/line.job.js';
import { Places } from './line/places.js';
import { OrderLists } from './order-lists.js';
import { PaymentController } from './payment/payment.controller.js';
import { Payments } from './payment/payments.js';
import { Refunds } from './payment/refunds.js';

@Module({
  imports: [ActivityModule, StockModule],
  controllers: [
    BuyingController,
    LineController,
    CheckoutController,
    AdminStockController,
    AdminOrderController,
    PaymentController,
    DeadLetterController,
  ],
  providers: [
    {
      provide: PurchaseCodes,
      inject: [SETTINGS],
      useFactory: (settings: Settings): PurchaseCodes => new PurchaseCodes(settings.CODE_SECRET),
    },
    ...[OrderDesk, ClaimQueue, OrderFinder, Waiters],
    ...[Ledger, Recorder, GateSync, GateJobs],
    ...[Checkout, ExpireJob, Payments, Refunds, OrderLists, BuyerOrders, Audit, ShippingList],
    ...[Entries, Places, LineJob],
  ],
})
export class OrderModule {}
