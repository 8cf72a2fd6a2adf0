// Events for the shop, written in the transaction that made them true.
import { Injectable } from '@nestjs/common';
import type { Sql } from '../database/database.js';
import type { Statements } from '../database/pipeline.js';
import { Signal } from '../signal.js';
import { OutboxRow, type DomainEvent } from './outbox.entity.js';

const EVENTS_PER_ROW = 250;

@Injectable()
export class Outbox {
  /** Raised after a transaction that wrote events has committed. */
  readonly filled = new Signal<void>();
  private isWanted: (sql: Statements) => Promise<boolean> = () => Promise.resolve(true);

  /** Lets the reader say when nobody listens, so that no events are written only to be dropped. */
  writeOnlyWhen(isWanted: (sql: Statements) => Promise<boolean>): void {
    this.isWanted = isWanted;
  }

  /** Returns whether anything was written. */
  async write(sql: Statements, now: Date, makeEvents: () => DomainEvent[]): Promise<boolean> {
    if (!(await this.isWanted(sql))) return false;
    const events = makeEvents();
    const rows = [];
    for (let start = 0; start < events.length; start += EVENTS_PER_ROW) {
      rows.push([JSON.stringify(events.slice(start, start + EVENTS_PER_ROW)), now]);
    }
    if (rows.length > 0) await sql.query('INSERT INTO outbox (events, createdAt) VALUES ?', [rows]);
    return events.length > 0;
  }

  /**
   * Removes and returns the oldest row that nobody else is taking. There is no cursor, because a
   * row with a lower number can commit later.
   */
  async take(sql: Sql): Promise<OutboxRow | undefined> {
    const [row] = await sql.find(OutboxRow, {
      order: { no: 'ASC' },
      take: 1,
      lock: { mode: 'pessimistic_write', onLocked: 'skip_locked' },
    });
    if (row) await sql.delete(OutboxRow, row.no);
    return row;
  }

  async oldestAt(sql: Sql): Promise<Date | undefined> {
    const [row] = await sql.query<{ createdAt: Date }[]>(
      'SELECT createdAt FROM outbox ORDER BY no LIMIT 1',
    );
    return row?.createdAt;
  }
}
