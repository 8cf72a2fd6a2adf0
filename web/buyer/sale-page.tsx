// Follows one sale and the buyer's orders in it, and shows either the sale or one of those orders.
import type { VNode } from 'preact';
import { linkTo } from '../common/fragment.js';
import { Alert } from '../common/parts.js';
import type { Sale } from '../common/shapes.js';
import { words } from './language.js';
import { OrderView } from './order-view.js';
import { Progress } from './parts.js';
import { SaleView } from './sale-view.js';
import { buyerToken } from './token.js';
import { useOwnOrders } from './use-own-orders.js';
import { useSale } from './use-sale.js';

export function SalePage({ saleId, orderId }: { saleId: string; orderId: string | null }): VNode {
  const sale = useSale(saleId);
  return (
    <>
      <Progress of={sale} />
      {sale.value && <LoadedSale sale={sale.value} orderId={orderId} />}
    </>
  );
}

function LoadedSale({ sale, orderId }: { sale: Sale; orderId: string | null }): VNode {
  const orders = useOwnOrders(sale);
  if (!orderId) return <SaleView sale={sale} orders={orders} />;
  const order = orders.value?.find(({ id }) => id === orderId);
  return (
    <div class="stack narrow">
      <a class="back" href={linkTo({ sale: sale.id })}>
        ← {sale.name}
      </a>
      <Progress of={orders} />
      {order && <OrderView key={order.id} sale={sale} order={order} orders={orders} />}
      {orders.value && !order && (
        <Alert>
          {buyerToken.value ? words.problems.not_found : words.problems.unauthenticated}
        </Alert>
      )}
    </div>
  );
}
