// What the product is held against.
import { startBaseline, type Baseline } from '../baselines/baseline.js';
import type { Wrk } from '../load/wrk.js';
import { orderRequest, type Rig, type Scenario } from '../rig.js';

const ANY_SALE = { id: 'sale-00000000', no: 1, skus: ['a'] };

const BARE_SECONDS = 2;

/** It stays warm between readings, and ends with this process. */
let bareServer: Promise<Baseline> | undefined;

/** Bare node:http's rate on the requests that wrk has been given. */
export async function bareRateOn(wrk: Wrk): Promise<number> {
  const { url } = await (bareServer ??= startBaseline('bare', {}));
  const { answered, seconds } = await wrk.run(url, BARE_SECONDS);
  return answered / seconds;
}

export const bare: Scenario = async ({ wrk, figures }) => {
  await wrk.prepare(20_000, (n) => orderRequest(ANY_SALE, n));
  figures.addBare(await bareRateOn(wrk));
};

function storing(file: string, name: string): Scenario {
  return async (rig) => {
    await resetTables(rig);
    const server = await startBaseline(file, rig.deployment.env);
    await rig.wrk.prepare(rig.enoughFor(0.3), (n) => orderRequest(ANY_SALE, n));
    const { answered, refused, seconds } = await rig.wrk.run(server.url);
    const endedAt = performance.now();
    if (refused > 0) throw new Error(`${name} refused ${refused} orders`);
    await rig.until(async () => (await countOrders(rig)) >= answered, 20);
    const drainSeconds = (performance.now() - endedAt) / 1000;
    rig.figures.add(name, (await countOrders(rig)) / (seconds + drainSeconds), '/s');
    // The requests that were under way when the load ended would leave messages behind.
    let stored = -1;
    await rig.until(async () => stored === (stored = await countOrders(rig)), 300);
    server.stop();
  };
}

export const rowLock = storing('row-lock', 'Baseline: a row-lock transaction a request');
export const redisLock = storing(
  'redis-lock',
  'Baseline: Redis lock, a message and a transaction an order',
);

async function resetTables(rig: Rig): Promise<void> {
  await rig.sql('DROP TABLE IF EXISTS baseline_stock, baseline_orders');
  await rig.sql('CREATE TABLE baseline_stock (id INT PRIMARY KEY, units INT NOT NULL)');
  await rig.sql('CREATE TABLE baseline_orders (id VARCHAR(36) PRIMARY KEY)');
  await rig.sql('INSERT INTO baseline_stock VALUES (1, 10000000)');
}

async function countOrders(rig: Rig): Promise<number> {
  const [row] = await rig.sql<{ orders: number }>('SELECT COUNT(*) AS orders FROM baseline_orders');
  return row?.orders ?? 0;
}
