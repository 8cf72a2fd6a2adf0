// One sale, live: its terms, its numbers, and what an operator can do to it.
import type { VNode } from 'preact';
import { salePath } from '../common/api.js';
import { Fact } from '../common/parts.js';
import type { AdminSale } from '../common/shapes.js';
import { useAction } from '../common/use-action.js';
import { useReading } from '../common/use-reading.js';
import { activityPath, callAsAdmin } from './admin.js';
import { HistoryChart } from './history-chart.js';
import { ItemTable } from './item-table.js';
import { Failure, format, Progress, spelled, StateBadge, sumOf } from './parts.js';
import { ShippingList } from './shipping-list.js';

const REST_MS = 1000;

export function SalePanel({ saleId, onChange }: { saleId: string; onChange: () => void }): VNode {
  const path = activityPath(saleId);
  const reading = useReading(
    () => callAsAdmin<AdminSale>(`GET ${path}`),
    () => REST_MS,
  );
  const { isBusy, error, run } = useAction();
  const sale = reading.value;
  if (!sale) return <Progress of={reading} />;

  const show = (changed: AdminSale): void => {
    reading.set(changed);
    onChange();
  };
  const verb = sale.state === 'paused' ? 'resume' : 'pause';
  const toggle = (): void => run(() => callAsAdmin<AdminSale>(`POST ${path}/${verb}`).then(show));
  return (
    <section class="card stack" aria-label="Sale">
      <div class="row spread">
        <div>
          <div class="row">
            <h1>{sale.name}</h1>
            <span role="status">
              <StateBadge state={sale.state} />
            </span>
          </div>
          <p class="soft">
            <code>{sale.id}</code> · {format.time(sale.startsAt)} to {format.time(sale.endsAt)} ·{' '}
            {allocationOf(sale)}
          </p>
        </div>
        {sale.state !== 'draft' && sale.state !== 'ended' && (
          <button
            class={verb === 'resume' ? 'primary' : ''}
            aria-disabled={isBusy}
            onClick={toggle}
          >
            {spelled(verb)}
          </button>
        )}
      </div>
      <Progress of={reading} />
      <Failure error={error} />
      <Totals sale={sale} />
      <Fairness sale={sale} />
      <HistoryChart saleId={saleId} />
      <ItemTable sale={sale} onChange={show} />
      <ShippingList saleId={saleId} />
    </section>
  );
}

function allocationOf({ draw, waitlist }: AdminSale): string {
  if (draw) return 'Draw';
  return waitlist ? 'First come, with a waitlist' : 'First come';
}

function Totals({ sale }: { sale: AdminSale }): VNode {
  const counters = ['available', 'held', 'sold'] as const;
  return (
    <dl class="totals">
      {[...counters, ...(sale.draw || sale.waitlist ? (['waiting'] as const) : [])].map((name) => (
        <Fact key={name} name={spelled(name)}>
          {format.count(sumOf(sale, (item) => item[name]))}
        </Fact>
      ))}
      <Fact name="Value sold">
        {format.money(
          sumOf(sale, (item) => item.sold * item.salePrice),
          sale,
        )}
      </Fact>
    </dl>
  );
}

function Fairness({ sale: { id, draw, requiredClaims } }: { sale: AdminSale }): VNode | null {
  if (!draw && !requiredClaims) return null;
  return (
    <dl class="terms">
      {requiredClaims && (
        <Fact name="Only buyers whose token has">
          <code>{JSON.stringify(requiredClaims)}</code>
        </Fact>
      )}
      {draw && <Fact name={draw.seed ? 'Drawn' : 'To be drawn'}>{format.time(draw.at)}</Fact>}
      {draw?.seedHash && (
        <Fact name="Hash of the seed">
          <code>{draw.seedHash}</code>
        </Fact>
      )}
      {draw?.seed && (
        <Fact name="Seed">
          <code>{draw.seed}</code> · <a href={`${salePath(id)}/draw`}>Public list</a>
        </Fact>
      )}
    </dl>
  );
}
