// The first seconds of a sale: orders, refusals and reads, as fast as they are answered.
import { withConnections, type Connection } from '../load/connection.js';
import { CONNECTIONS, httpRequest, type Load } from '../load/wrk.js';
import { buyerToken, type Rig, type Sale, type Scenario } from '../rig.js';
import { bareRateOn } from './baselines.js';

export const COMMITTED = 'Buy route, committed';

export const buy: Scenario = async (rig) => {
  const sale = await rig.openSale();
  const { accepted, committed } = await rig.rush([sale]);
  rig.figures.add('Buy route, accepted', accepted, '/s');
  rig.figures.add(COMMITTED, committed, '/s');
  await rig.discard([sale]);
};

export function buyWith(name: string, terms: object, saleCount = 1): Scenario {
  return async (rig) => {
    const sales: Sale[] = [];
    while (sales.length < saleCount) sales.push(await rig.openSale(terms));
    rig.figures.add(`Committed, ${name}`, (await rig.rush(sales)).committed, '/s');
    await rig.discard(sales);
  };
}

export const journey: Scenario = async (rig) => {
  const sale = await rig.openSale();
  const path = `/v1/activities/${sale.id}`;
  const travel = async (connection: Connection, token: string): Promise<void> => {
    const pass = await connection.send(httpRequest(`POST ${path}/codes`, token));
    const { code, orderId } = JSON.parse(pass.body) as { code: string; orderId: string };
    await connection.send(httpRequest(`POST ${path}/orders`, token, { code, sku: 'a' }));
    const { body } = await connection.send(
      httpRequest(`GET ${path}/orders/${orderId}?wait=10`, token),
    );
    if (!body.includes('"status":"reserved"')) throw new Error(`A buyer did not win: ${body}`);
  };
  for (let n = 0; n < rig.enoughFor(0.3); n++) buyerToken(n);

  let buyers = 0;
  const seconds = await withConnections(rig.app.url, CONNECTIONS, async (connections) => {
    const startedAt = performance.now();
    const stopAt = startedAt + rig.wrk.seconds * 1000;
    await Promise.all(
      connections.map(async (connection) => {
        while (performance.now() < stopAt) await travel(connection, buyerToken(buyers++));
      }),
    );
    return (performance.now() - startedAt) / 1000;
  });
  if ((await rig.audit([sale])) !== buyers) throw new Error('Orders are missing');
  rig.figures.add('Whole journey: code, buy, wait for reserved', buyers / seconds, '/s');
  await rig.discard([sale]);
};

export const refusals: Scenario = async (rig) => {
  const sale = await rig.openSale({ total: 1 });
  await rig.app.buyer('the-winner', sale.id).win();
  const route = `POST /v1/activities/${sale.id}/codes`;
  await rig.wrk.prepare(rig.enoughFor(1.2), (n) => httpRequest(route, buyerToken(n)));
  const { answered, refused } = await runBesideBare(rig, 'Refusals after sell-out');
  if (refused < answered || (await rig.audit([sale])) !== 1)
    throw new Error('Not all were refused');
  await rig.discard([sale]);
};

export function reading(name: string, terms: object, routeOf: (sale: Sale) => string): Scenario {
  return async (rig) => {
    const sale = await rig.openSale(terms);
    await rig.wrk.prepare(50_000, (n) => httpRequest(routeOf(sale), buyerToken(n)));
    const { refused } = await runBesideBare(rig, name);
    if (refused > 0) throw new Error(`${refused} requests were refused`);
    await rig.discard([sale]);
  };
}

/** Requests with no body cost bare node:http less too, so it is given the very same ones. */
async function runBesideBare({ wrk, app, figures }: Rig, name: string): Promise<Load> {
  const before = await bareRateOn(wrk);
  const load = await wrk.run(app.url);
  figures.add(name, load.answered / load.seconds, '/s', (before + (await bareRateOn(wrk))) / 2);
  return load;
}
