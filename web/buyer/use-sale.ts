// One sale, kept live by its stream, or by reading it again while there is no stream.
import { useEffect, useState } from 'preact/hooks';
import { call, jittered, salePath } from '../common/api.js';
import type { Item, Sale } from '../common/shapes.js';
import { useReading, type Reading } from '../common/use-reading.js';
import { noteServerTime, serverNow } from './server-clock.js';

type StreamEvent = Pick<Sale, 'state' | 'startsAt' | 'endsAt' | 'serverTime'> & {
  items: Pick<Item, 'sku' | 'total' | 'available' | 'waiting' | 'state'>[];
};

const POLL_MS = 4000;
/** Names, pictures and limits are not in the stream. */
const REFRESH_MS = 60_000;
const REOPEN_MS = 20_000;

export function useSale(saleId: string): Reading<Sale> {
  const [event, setEvent] = useState<StreamEvent>();
  const reading = useReading(
    () => readSale(saleId),
    (sale) => Math.min(REFRESH_MS, untilSeedMs(sale)),
  );
  const { value: sale, reload } = reading;
  const exists = sale !== undefined;

  useEffect(() => {
    if (!exists) return undefined;
    let stream: EventSource;
    let openedAt = 0;
    const open = (): void => {
      openedAt = performance.now();
      stream = new EventSource(`${salePath(saleId)}/stream`);
      stream.onmessage = ({ data }: MessageEvent<string>) => {
        const news = JSON.parse(data) as StreamEvent;
        noteServerTime(news.serverTime);
        setEvent(news);
      };
    };
    open();
    const watch = setInterval(() => {
      if (stream.readyState === EventSource.OPEN || document.hidden) return;
      reload();
      // The browser reconnects after a break, but not after a refusal, as from a full instance.
      const isRefused = stream.readyState === EventSource.CLOSED;
      if (isRefused && performance.now() > openedAt + REOPEN_MS) open();
    }, jittered(POLL_MS));
    return () => {
      clearInterval(watch);
      stream.close();
    };
  }, [saleId, exists, reload]);

  return { ...reading, value: sale && event ? newestOf(sale, event) : sale };
}

async function readSale(saleId: string): Promise<Sale> {
  const sale = await call<Sale>(`GET ${salePath(saleId)}`);
  noteServerTime(sale.serverTime);
  return sale;
}

/** A draw's seed is not in the stream either, and is read once it is due. */
function untilSeedMs({ draw, state }: Sale): number {
  if (!draw || draw.seed || state === 'ended') return Infinity;
  return Math.max(POLL_MS, Date.parse(draw.at) - serverNow());
}

function newestOf(sale: Sale, event: StreamEvent): Sale {
  if (event.serverTime < sale.serverTime) return sale;
  const stock = new Map(event.items.map((item) => [item.sku, item]));
  return {
    ...sale,
    ...event,
    items: sale.items.map((item) => ({ ...item, ...stock.get(item.sku) })),
  };
}
