// One row-lock transaction for each request.
import { commitOrder } from './order-transaction.js';
import { serveOrders } from './serve.js';

serveOrders(commitOrder);
