export { RECORDED_STATUSES } from './order-status.js';
export { OrderRow } from './order.entity.js';
export { OrderModule } from './order.module.js';
export { PaymentRow } from './payment/payment.entity.js';
