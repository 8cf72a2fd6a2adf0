// A sale's stock item by item, each with a way to restock it.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { onFields } from '../common/parts.js';
import type { AdminItem, AdminSale } from '../common/shapes.js';
import { useAction } from '../common/use-action.js';
import { activityPath, callAsAdmin } from './admin.js';
import { Failure, format, spelled, StockBar, Table } from './parts.js';

export function ItemTable({
  sale,
  onChange,
}: {
  sale: AdminSale;
  onChange: (sale: AdminSale) => void;
}): VNode {
  const { isBusy, error, run } = useAction();
  const counters: ('available' | 'held' | 'sold' | 'waiting' | 'total')[] = [
    'available',
    'held',
    'sold',
    'total',
  ];
  if (sale.draw || sale.waitlist) counters.push('waiting');
  // The new total is sent, and not a number to add, so that a repeat changes nothing.
  const restock = (item: AdminItem, total: number, onDone: () => void): void =>
    run(async () => {
      const route = `PUT ${activityPath(sale.id)}/items/${encodeURIComponent(item.sku)}/stock`;
      onChange(await callAsAdmin<AdminSale>(route, { total }));
      onDone();
    });
  return (
    <>
      <Table label="Items" columns={['Item', 'Price', ...counters.map(spelled), 'Restock']}>
        {sale.items.map((item) => (
          <tr key={item.sku}>
            <th scope="row">
              {item.name} <code class="soft">{item.sku}</code>
              <StockBar {...item} />
            </th>
            <td>{format.money(item.salePrice, sale)}</td>
            {counters.map((name) => (
              <td key={name}>{format.count(item[name])}</td>
            ))}
            <td>
              <Restock item={item} isBusy={isBusy} restock={restock} />
            </td>
          </tr>
        ))}
      </Table>
      <Failure error={error} />
    </>
  );
}

interface RestockProps {
  item: AdminItem;
  isBusy: boolean;
  restock: (item: AdminItem, total: number, onDone: () => void) => void;
}

function Restock({ item, isBusy, restock }: RestockProps): VNode {
  const [typed, setTyped] = useState('');
  return (
    <form
      class="restock"
      onSubmit={onFields(() => restock(item, Number(typed), () => setTyped('')))}
    >
      <input
        type="number"
        min={0}
        required
        placeholder="New total"
        aria-label={`New total of ${item.name}`}
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <button aria-disabled={isBusy}>Set</button>
    </form>
  );
}
