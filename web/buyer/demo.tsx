// The buyer's page under `seckill demo`, with a pretend sign-in and a pretend Pay button.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { call } from '../common/api.js';
import { Alert, onFields } from '../common/parts.js';
import type { Payment } from '../common/shapes.js';
import { useStored } from '../common/stored.js';
import { useAction } from '../common/use-action.js';
import { showBuyerPage } from './app.js';
import { explain, format, words } from './language.js';
import type { PayProps } from './shop.js';
import { buyerToken, callAsBuyer } from './token.js';

const SUGGESTED_NAME = `guest-${Math.floor(1000 + Math.random() * 9000)}`;

function SignIn(): VNode {
  const isSignedIn = useStored(buyerToken) !== undefined;
  const { isBusy, error, run } = useAction();
  const toggle = onFields((body) =>
    run(async () => {
      const reply = isSignedIn
        ? undefined
        : await call<{ token: string }>('POST /demo/sign-in', { body });
      buyerToken.set(reply?.token);
    }),
  );
  return (
    <aside class="demo">
      <form class="row" onSubmit={toggle}>
        <span>{words.demo}</span>
        {!isSignedIn && (
          <input
            name="buyerId"
            defaultValue={SUGGESTED_NAME}
            required
            aria-label={words.demoName}
          />
        )}
        <button aria-disabled={isBusy}>{isSignedIn ? words.signOut : words.signIn}</button>
        {error && <Alert>{explain(error.problem)}</Alert>}
      </form>
    </aside>
  );
}

function Pay({ sale, order, onPaid }: PayProps): VNode {
  const { isBusy, error, run } = useAction();
  const [payment, setPayment] = useState<Payment>();
  const pay = async (): Promise<void> => {
    setPayment(await callAsBuyer<Payment>('POST /demo/pay', { orderId: order.id }));
    onPaid();
  };
  return (
    <>
      <button class="primary" aria-disabled={isBusy} onClick={() => run(pay)}>
        {words.pay(format.money(order.amount, sale))}
      </button>
      {error && <Alert>{explain(error.problem)}</Alert>}
      {payment?.status === 'refund_due' && <Alert>{words.refundDue}</Alert>}
    </>
  );
}

/** The demo names itself by its IP address, and the visitor may have come by another name. */
function pictureUrl(imageUrl: string): string {
  const { pathname } = new URL(imageUrl);
  return pathname.startsWith('/demo/pictures/') ? pathname : imageUrl;
}

showBuyerPage({ SignIn, Pay, pictureUrl });
