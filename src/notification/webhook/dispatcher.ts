// Turns outbox rows into deliveries, in one transaction, and wakes the senders. RabbitMQ only
// brings the news sooner: the look of every second would find the same work.
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { v7 as uuidV7 } from 'uuid';
import {
  Batcher,
  Broker,
  Database,
  Jobs,
  Outbox,
  type Queue,
  type Sql,
} from '../../platform/index.js';
import { isWanted } from './event-types.js';
import { RETRY_FOR_MS } from './retry-schedule.js';
import { Sender } from './sender.js';
import { EndpointRow } from './webhook.entity.js';

@Injectable()
export class Dispatcher implements OnModuleInit {
  private readonly wakeQueue: Queue;
  private readonly wakeUps = new Batcher<null, null>({
    run: () => this.broker.publish(this.wakeQueue, Buffer.from('wake')),
  });

  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
    private readonly broker: Broker,
    private readonly sender: Sender,
    private readonly jobs: Jobs,
  ) {
    this.wakeQueue = broker.queue('webhooks.wake', { maxLength: 1 });
    outbox.writeOnlyWhen(async (sql) => {
      const rows = await sql.query<unknown[]>('SELECT 1 FROM webhook_endpoints LIMIT 1');
      return rows.length > 0;
    });
    outbox.filled.listen(() => this.wakeUps.post(null, null));
  }

  onModuleInit(): void {
    if (!this.jobs.isWorker) return;
    this.broker.consume(this.wakeQueue, () => Promise.resolve(void this.dispatch()));
  }

  @Interval(1000)
  dispatch(): void {
    this.jobs.runOnWorker('dispatch events', async () => {
      for (let hasMore = true; hasMore && !this.jobs.stopping;) {
        const step = await this.database.transaction((sql) => this.dispatchOne(sql));
        for (const endpoint of step.endpoints) this.sender.wake(endpoint.no);
        hasMore = step.hasMore;
      }
    });
  }

  private async dispatchOne(sql: Sql): Promise<{ endpoints: EndpointRow[]; hasMore: boolean }> {
    const row = await this.outbox.take(sql);
    const endpoints = await sql.find(EndpointRow);
    if (!row) return { endpoints, hasMore: false };
    const { events, createdAt } = row;
    const timestamp = createdAt.toISOString();
    const retryUntil = new Date(+createdAt + RETRY_FOR_MS);
    const messages = events.map(({ type, data }) => ({
      type,
      id: `msg_${uuidV7()}`,
      body: JSON.stringify({ type, timestamp, data }),
    }));
    for (const { no, events: filters } of endpoints) {
      const values = messages
        .filter(({ type }) => isWanted(type, filters))
        .map(({ id, type, body }) => [
          no,
          id,
          type,
          body,
          'pending',
          createdAt,
          retryUntil,
          createdAt,
        ]);
      if (values.length === 0) continue;
      await sql.query(
        `INSERT INTO webhook_deliveries
           (endpointNo, eventId, type, body, status, dueAt, retryUntil, createdAt) VALUES ?`,
        [values],
      );
    }
    return { endpoints, hasMore: true };
  }
}
