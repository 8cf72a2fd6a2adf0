// Buys through types that were generated from openapi.json. A wrong name here does not compile.
import createClient from 'openapi-fetch';
import type { paths } from './generated/api.js';

const [baseUrl, id = '', token] = process.argv.slice(2);
const api = createClient<paths>({ baseUrl, headers: { authorization: `Bearer ${token}` } });

const pass = await api.POST('/v1/activities/{id}/codes', { params: { path: { id } } });
if (pass.error) throw new Error(pass.error.code);
const { code, orderId } = pass.data;

await api.POST('/v1/activities/{id}/orders', {
  params: { path: { id } },
  body: { code, sku: 'a', quantity: 1 },
});
const { data: order } = await api.GET('/v1/activities/{id}/orders/{orderId}', {
  params: { path: { id, orderId }, query: { wait: 10 } },
});
console.log(`${order?.status} ${order?.amount} ${order?.currency}`);
