// What the baselines share: a plain node:http server that tells its parent where it listens.
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export function serve(listener: RequestListener): void {
  const server = createServer(listener).listen({ host: '127.0.0.1', port: 0, backlog: 8192 }, () =>
    process.send?.((server.address() as AddressInfo).port),
  );
  process.on('disconnect', () => process.exit());
}

/** The baselines check no token and no code, which is in their favour. */
export function serveOrders(place: (orderId: string) => Promise<void>): void {
  serve((request, response) => {
    text(request)
      .then((body) => place((JSON.parse(body) as { code: string }).code.slice(0, 36)))
      .then(
        () => response.writeHead(202).end('{}'),
        () => response.writeHead(500).end('{}'),
      );
  });
}
