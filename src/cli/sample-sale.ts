// The sale that the demo opens.
import { ApiClient } from './api-client.js';
import { PICTURES, PICTURES_PATH } from './demo-pictures.js';

interface SampleSale {
  state: string;
  items: ((typeof ITEMS)[number] & { perBuyerLimit: number | null; imageUrl?: string })[];
}

const LIFE_MS = 7 * 24 * 3600_000;

export const SAMPLE_SKU = 'runner-42';

const ITEMS = [
  { sku: SAMPLE_SKU, name: 'Runner, size 42', listPrice: 12900, salePrice: 4900, total: 100 },
  { sku: 'headphones', name: 'Studio headphones', listPrice: 19900, salePrice: 7900, total: 50 },
  { sku: 'watch', name: 'Field watch', listPrice: 24900, salePrice: 9900, total: 3 },
];

/** Returns the sale's id. An earlier start's sale is kept, orders and all, until it has ended. */
export async function openSampleSale(url: string, adminKey: string): Promise<string> {
  const api = new ApiClient(url);
  for (let number = 1; ; number++) {
    const id = number === 1 ? 'sample' : `sample-${number}`;
    const found = await api.call<SampleSale>(`GET /v1/admin/activities/${id}`, adminKey);
    if (found.body.state === 'ended') continue;
    if (found.status === 404) {
      await api.demand('POST /v1/admin/activities', adminKey, {
        id,
        name: 'Sample sale',
        description: 'Three things at a fraction of their price. Two for each buyer.',
        startsAt: new Date(),
        endsAt: new Date(Date.now() + LIFE_MS),
        currency: 'USD',
        perBuyerLimit: 2,
        waitlist: true,
        items: ITEMS,
      });
    }
    const sale = await api.demand<SampleSale>(`POST /v1/admin/activities/${id}/publish`, adminKey);
    await api.demand(`PATCH /v1/admin/activities/${id}`, adminKey, {
      items: pictured(sale, url),
    });
    return id;
  }
}

/** The demo serves the pictures itself, so their addresses follow its port from start to start. */
function pictured({ items }: SampleSale, url: string): object[] {
  return items.map(({ sku, name, listPrice, salePrice, total, perBuyerLimit, imageUrl }) => {
    const isOurs = PICTURES.has(`${sku}.svg`) && (imageUrl?.includes(PICTURES_PATH) ?? true);
    const terms = { sku, name, listPrice, salePrice, total, perBuyerLimit };
    return { ...terms, imageUrl: isOurs ? `${url}${PICTURES_PATH}${sku}.svg` : imageUrl };
  });
}
