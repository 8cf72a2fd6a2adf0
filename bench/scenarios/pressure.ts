// More than the service can take, and servers that stop answering.
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { Link } from '../../test/support/link.js';
import { inParallel, sleep, tally, times } from '../../test/support/waiting.js';
import { withConnections } from '../load/connection.js';
import { httpRequest } from '../load/wrk.js';
import { buyerToken, orderRequest, peakMemoryOf, type Sale, type Scenario } from '../rig.js';
import { sendAll } from './after-the-rush.js';
import { COMMITTED } from './buying.js';

const CROWD = 10_000;

function openSockets(url: string): Promise<Socket[]> {
  return inParallel(CROWD, 200, async () => {
    const socket = connect({ host: '127.0.0.1', port: Number(new URL(url).port) });
    await once(socket, 'connect');
    return socket;
  });
}

/** Opens connections that each send a request and stay, and notes those that hear something. */
async function linger(
  url: string,
  requests: string[],
): Promise<{ sockets: Socket[]; heard: Set<Socket> }> {
  const heard = new Set<Socket>();
  const sockets = await openSockets(url);
  sockets.forEach((socket, n) =>
    socket.on('data', () => heard.add(socket)).write(requests[n] ?? ''),
  );
  return { sockets, heard };
}

export const streams: Scenario = async (rig) => {
  const app = await rig.deployment.start();
  const sale = await rig.openSale();
  const request = httpRequest(`GET /v1/activities/${sale.id}/stream`);
  const { sockets, heard } = await linger(
    app.url,
    times(CROWD, () => request),
  );
  await rig.until(() => Promise.resolve(heard.size === CROWD));
  await sleep(1000);

  await rig.figures.time('A change reaches 10,000 streams', async () => {
    heard.clear();
    await app.setStock(sale.id, 'a', 9_000_000);
    await rig.until(() => Promise.resolve(heard.size === CROWD));
  });
  const { committed } = await rig.rush([sale], { app });
  rig.figures.add('Committed, with 10,000 streams on the sale', committed, '/s');
  rig.figures.add('Memory at peak with 10,000 streams', await peakMemoryOf(app), 'MB');
  for (const socket of sockets) socket.destroy();
  await app.stop();
  await rig.discard([sale]);
};

export const waits: Scenario = async (rig) => {
  const api = await rig.deployment.start({ ROLE: 'api' });
  const sale = await rig.openSale();
  const orders = times(CROWD, (n) => orderRequest(sale, n));
  const reads = orders.map((order, n) => {
    const orderId = /"code":"(.{36})/.exec(order)?.[1] ?? '';
    return httpRequest(`GET /v1/activities/${sale.id}/orders/${orderId}?wait=30`, buyerToken(n));
  });
  // The only worker stands still, so that the orders stay pending.
  rig.app.signal('SIGSTOP');
  await sendAll(api, orders);
  const { sockets, heard } = await linger(api.url, reads);
  await sleep(1000);
  if (heard.size > 0) throw new Error(`${heard.size} waits ended early`);

  await rig.figures.time('10,000 waits are answered, from when a worker resumes', async () => {
    rig.app.signal('SIGCONT');
    await rig.until(() => Promise.resolve(heard.size === CROWD));
  });
  rig.figures.add('Memory at peak with 10,000 waits', await peakMemoryOf(api), 'MB');
  for (const socket of sockets) socket.destroy();
  await api.stop();
  await rig.audit([sale]);
  await rig.discard([sale]);
};

/** Ten seconds' worth of orders at the peak rate, all offered at once on 10,000 connections. */
export const overload: Scenario = async (rig) => {
  const app = await rig.deployment.start();
  const sale = await rig.openSale();
  const requests = times(Math.round(rig.figures.median(COMMITTED) * 10), (n) =>
    orderRequest(sale, n),
  );
  const depth = Math.ceil(requests.length / CROWD);
  const statuses: number[] = [];
  const sockets = await openSockets(app.url);
  const noteStatuses = (chunk: Buffer): void => {
    for (const [, status] of chunk.toString().matchAll(/HTTP\/1\.1 (\d+)/g))
      statuses.push(Number(status));
  };
  sockets.forEach((socket, n) => {
    socket.on('data', noteStatuses).write(requests.slice(n * depth, (n + 1) * depth).join(''));
  });
  await rig.until(() => Promise.resolve(statuses.length >= requests.length), 50);

  const { 202: accepted = 0, 503: shed = 0 } = tally(statuses);
  if (accepted + shed !== requests.length) throw new Error(JSON.stringify(tally(statuses)));
  if ((await rig.audit([sale])) < accepted) throw new Error('Orders are missing');
  rig.figures.add('Overload: shed with a 503', (100 * shed) / requests.length, '%');
  rig.figures.add('Overload: memory at peak', await peakMemoryOf(app), 'MB');
  for (const socket of sockets) socket.destroy();
  await app.stop();
  await rig.discard([sale]);
};

export const outages: Scenario = async (rig) => {
  for (const [setting, mode] of [
    ['DATABASE_URL', 'direct'],
    ['REDIS_URL', 'instant'],
    ['AMQP_URL', 'queued'],
  ] as const) {
    const link = await new Link(rig.deployment.env[setting] ?? '').open();
    const app = await rig.deployment.start({ ROLE: 'api', [setting]: link.url });
    const sale = await rig.openSale({ tuning: { mode } });
    await app.buyer('before', sale.id).win();
    link.set('frozen');
    rig.figures.add(
      `Slowest 503 while the server at ${setting} is frozen`,
      await slowest503(app.url, sale),
      'ms',
    );
    link.close();
    await app.kill();
    await rig.audit([sale]);
    await rig.discard([sale]);
  }
};

/** Of requests that arrive over the first four seconds of an outage. */
function slowest503(url: string, sale: Sale): Promise<number> {
  return withConnections(url, 200, async (connections) => {
    const waitsMs = connections.map(async (connection, n) => {
      await sleep(n * 20);
      const sentAt = performance.now();
      const { status } = await connection.send(orderRequest(sale, n));
      if (status !== 503) throw new Error(`The answer was ${status}`);
      return performance.now() - sentAt;
    });
    return Math.max(...(await Promise.all(waitsMs)));
  });
}
