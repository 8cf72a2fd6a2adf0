// The sale that the demo opens.
import type { ApiClient } from './api-client.js';

const LIFE_MS = 7 * 24 * 3600_000;

export const SAMPLE_SKU = 'runner-42';

const ITEMS = [
  { sku: SAMPLE_SKU, name: 'Runner, size 42', listPrice: 12900, salePrice: 4900, total: 100 },
  { sku: 'headphones', name: 'Studio headphones', listPrice: 19900, salePrice: 7900, total: 50 },
  { sku: 'watch', name: 'Field watch', listPrice: 24900, salePrice: 9900, total: 3 },
];

/** Returns the sale's id. An earlier start's sale is kept, orders and all, until it has ended. */
export async function openSampleSale(api: ApiClient, adminKey: string): Promise<string> {
  for (let number = 1; ; number++) {
    const id = number === 1 ? 'sample' : `sample-${number}`;
    const found = await api.call<{ state: string }>(`GET /v1/admin/activities/${id}`, adminKey);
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
        items: ITEMS,
      });
    }
    await api.demand(`POST /v1/admin/activities/${id}/publish`, adminKey);
    return id;
  }
}
