// The shop's webhook endpoints.
import { Injectable } from '@nestjs/common';
import { LessThan } from 'typeorm';
import { v7 as uuidV7 } from 'uuid';
import { Clock, Database, invalidTransition, notFound, numberBelow } from '../../platform/index.js';
import type { ListQuery } from '../../platform/index.js';
import { newSecret } from './signature.js';
import type { EndpointInput } from './webhook.dto.js';
import { EndpointRow } from './webhook.entity.js';

/** Every event is stored and sent once for each. */
const MAX_ENDPOINTS = 50;

@Injectable()
export class Endpoints {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {}

  create({ url, events }: EndpointInput): Promise<EndpointRow> {
    return this.database.run(async (sql) => {
      if ((await sql.count(EndpointRow)) >= MAX_ENDPOINTS) {
        throw invalidTransition(`There are ${MAX_ENDPOINTS} endpoints already; delete one first`);
      }
      const endpoint = sql.create(EndpointRow, {
        id: uuidV7(),
        url,
        events: events ?? null,
        secret: newSecret(),
        createdAt: new Date(this.clock.now()),
      });
      await sql.insert(EndpointRow, endpoint);
      return endpoint;
    });
  }

  /** Newest first, and one more than the limit if there are more. */
  list(query: ListQuery): Promise<EndpointRow[]> {
    const where = { no: LessThan(numberBelow(query)) };
    return this.database.run((sql) =>
      sql.find(EndpointRow, { where, order: { no: 'DESC' }, take: query.limit + 1 }),
    );
  }

  async get(id: string): Promise<EndpointRow> {
    const endpoint = await this.database.run((sql) => sql.findOneBy(EndpointRow, { id }));
    if (!endpoint) throw notFound('webhook');
    return endpoint;
  }

  async rotate(id: string): Promise<EndpointRow> {
    // MySQL assigns from left to right, so the old secret is kept before it is replaced.
    await this.database.run((sql) =>
      sql.query(
        `UPDATE webhook_endpoints
         SET previousSecret = secret, secret = ?, rotatedAt = UTC_TIMESTAMP(3) WHERE id = ?`,
        [newSecret(), id],
      ),
    );
    return this.get(id);
  }

  async remove(id: string): Promise<void> {
    const { no } = await this.get(id);
    await this.database.run((sql) => sql.delete(EndpointRow, no));
  }
}
