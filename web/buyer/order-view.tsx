// One order, from waiting or winning to paid.
import type { VNode } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { salePath } from '../common/api.js';
import { Alert, Busy, Fact } from '../common/parts.js';
import type { Address, Order, Sale } from '../common/shapes.js';
import { useAction } from '../common/use-action.js';
import { CheckoutForm } from './checkout-form.js';
import { DrawProof } from './draw-proof.js';
import { explain, format, locale, wordFor, words } from './language.js';
import { Countdown, Heading, Picture } from './parts.js';
import { ShopContext } from './shop.js';
import { callAsBuyer } from './token.js';
import type { OwnOrders } from './use-own-orders.js';

interface Props {
  sale: Sale;
  order: Order;
}

export function OrderView({ sale, order, orders }: Props & { orders: OwnOrders }): VNode {
  const { Pay } = useContext(ShopContext);
  const [isEditing, setEditing] = useState(false);
  const { status } = order;
  const isHold = status === 'reserved' || status === 'submitted';
  const showsForm = status === 'reserved' || (status === 'submitted' && isEditing);
  const showsPay = status === 'submitted' && !isEditing;
  const change = async (verb: 'submit' | 'cancel', body?: object): Promise<void> => {
    orders.put(
      await callAsBuyer<Order>(`POST ${salePath(sale.id)}/orders/${order.id}/${verb}`, body),
    );
    setEditing(false);
  };
  return (
    <>
      <section class="card stack outcome" data-status={status}>
        <Heading key={`${status} ${isEditing}`}>
          {status === 'waiting' && sale.draw ? words.inDraw : words.headlines[status]}
        </Heading>
        <Outlook sale={sale} order={order} />
        {showsPay && Pay && <Pay sale={sale} order={order} onPaid={orders.reload} />}
        {showsPay && !Pay && <p>{words.payInShop}</p>}
      </section>
      <section class="card stack">
        <Summary sale={sale} order={order} />
        {showsPay && <button onClick={() => setEditing(true)}>{words.edit}</button>}
      </section>
      {showsForm && <CheckoutForm order={order} submit={(details) => change('submit', details)} />}
      {isHold && <GiveUp label={words.cancelOrder} cancel={() => change('cancel')} />}
      {status === 'waiting' && (
        <GiveUp label={sale.draw ? words.withdraw : words.leave} cancel={() => change('cancel')} />
      )}
      <DrawProof sale={sale} />
    </>
  );
}

/** What happens next, or why nothing will. */
function Outlook({ sale, order: { status, expiresAt, place, reason } }: Props): VNode | null {
  if (status === 'pending') return <Busy>{words.inLine}</Busy>;
  if (status === 'reserved' && expiresAt) return <Countdown label={words.heldFor} at={expiresAt} />;
  if (status === 'submitted' && expiresAt)
    return <Countdown label={words.timeToPay} at={expiresAt} />;
  if (status === 'waiting') {
    if (sale.draw && !place) return <p>{words.drawAt(format.time(sale.draw.at))}</p>;
    return (
      <div role="status">
        {place && <p class="place">{words.place(format.count(place))}</p>}
        <p>{words.movesUp}</p>
      </div>
    );
  }
  const why = wordFor(words.problems, reason);
  return why ? <p>{why}</p> : null;
}

function Summary({ sale, order }: Props): VNode {
  const { address, paymentMethod, ticket } = order;
  return (
    <>
      <div class="summary">
        <Picture item={sale.items.find(({ sku }) => sku === order.sku)} />
        <div>
          <h2>
            {order.itemName} ×&nbsp;{order.quantity}
          </h2>
          <p class="price">
            <strong>{format.money(order.amount, sale)}</strong>
          </p>
        </div>
      </div>
      <dl class="facts">
        <Fact name={words.orderId}>
          <code>{order.id}</code>
        </Fact>
        {ticket && (
          <Fact name={words.ticket}>
            <code>{ticket}</code>
          </Fact>
        )}
        {address && <Fact name={words.shipTo}>{lineOf(address)}</Fact>}
        {paymentMethod && (
          <Fact name={words.paymentMethod}>
            {wordFor(words.methods, paymentMethod) ?? paymentMethod}
          </Fact>
        )}
      </dl>
    </>
  );
}

function lineOf({
  name,
  phone,
  country,
  region,
  city,
  district,
  line1,
  line2,
  postalCode,
}: Address): string {
  const parts =
    country === 'CN'
      ? [name, phone, region, city, district, line1, line2, postalCode]
      : [name, line1, line2, district, city, region, postalCode, country, phone];
  return parts.filter(Boolean).join(locale === 'zh-CN' ? ' ' : ', ');
}

/** Asks first, since a unit that is given up goes straight to someone else. */
function GiveUp({ label, cancel }: { label: string; cancel: () => Promise<void> }): VNode {
  const [isAsking, setAsking] = useState(false);
  const { isBusy, error, run } = useAction();
  return (
    <div class="row give-up">
      {isAsking && <span role="status">{words.sure}</span>}
      <button key="ask" onClick={() => setAsking(!isAsking)}>
        {isAsking ? words.no : label}
      </button>
      {isAsking && (
        <button class="primary" aria-disabled={isBusy} onClick={() => run(cancel)}>
          {words.yes}
        </button>
      )}
      {error && <Alert>{explain(error.problem)}</Alert>}
    </div>
  );
}
