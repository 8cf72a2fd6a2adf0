// Lists of the buyer's orders, each a link to its own view.
import type { VNode } from 'preact';
import { linkTo } from '../common/fragment.js';
import { Badge } from '../common/parts.js';
import { withDigits, type PricedOrder } from '../common/priced-orders.js';
import type { List, Order } from '../common/shapes.js';
import { useList } from '../common/use-list.js';
import { format, words } from './language.js';
import { Heading, Progress } from './parts.js';
import { callAsBuyer } from './token.js';

export function MyOrders(): VNode {
  const list = useList((query) =>
    callAsBuyer<List<Order>>(`GET /v1/orders?${query}`).then(withDigits),
  );
  const orders = list.value?.data;
  return (
    <div class="stack narrow">
      <Heading>{words.myOrders}</Heading>
      <Progress of={list} />
      {orders && (
        <section class="card">
          {orders.length > 0 ? (
            <OrderRows orders={orders} />
          ) : (
            <p class="empty">{words.noOrders}</p>
          )}
        </section>
      )}
      {list.showMore && <button onClick={list.showMore}>{words.showMore}</button>}
    </div>
  );
}

export function OrderRows({ orders }: { orders: PricedOrder[] }): VNode {
  return (
    <ul class="orders">
      {orders.map((order) => (
        <li key={order.id}>
          <a href={linkTo({ sale: order.activityId, order: order.id })}>
            <div>
              <strong>
                {order.itemName} ×&nbsp;{order.quantity}
              </strong>
              <p class="soft">
                {format.money(order.amount, order)} · {format.time(order.createdAt)}
              </p>
            </div>
            <Badge state={order.status}>{words.statuses[order.status]}</Badge>
          </a>
        </li>
      ))}
    </ul>
  );
}
