// The textbook design: a Redis lock around a decrement, then one message and one transaction for
// each order.
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'amqplib';
import { Redis } from 'ioredis';
import { commitOrder } from './order-transaction.js';
import { serveOrders } from './serve.js';

const QUEUE = 'baseline.orders';
const RELEASE =
  "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end";

const redis = new Redis(process.env.REDIS_URL ?? '');
await redis.set('baseline:stock', 10_000_000);

const connection = await connect(process.env.AMQP_URL ?? '', { noDelay: true });
const channel = await connection.createConfirmChannel();
await channel.assertQueue(QUEUE, { arguments: { 'x-queue-type': 'quorum' } });
await channel.prefetch(20);
await channel.consume(QUEUE, (message) => {
  if (message) void commitOrder(message.content.toString()).then(() => channel.ack(message));
});

serveOrders(async (orderId) => {
  while (!(await redis.set('baseline:lock', orderId, 'PX', 5000, 'NX'))) {
    await sleep(Math.random() * 20);
  }
  if (Number(await redis.get('baseline:stock')) > 0) await redis.decr('baseline:stock');
  await redis.eval(RELEASE, 1, 'baseline:lock', orderId);
  await new Promise((confirmed) =>
    channel.sendToQueue(QUEUE, Buffer.from(orderId), { persistent: true }, confirmed),
  );
});
