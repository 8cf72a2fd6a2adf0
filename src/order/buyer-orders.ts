// A buyer's recorded orders, newest first. Every page that a crowd reloads asks for them, so the
// questions share a statement and one connection, and leave the rest of the pool to the ledger.
import { Injectable } from '@nestjs/common';
import { Batcher, cursorMatching, Database, type ListQuery } from '../platform/index.js';
import { ordersOf, type RawOrder } from './ledger/order-table.js';
import { ORDER_ID, orderKeyOf } from './order-id.js';
import type { Order } from './order.entity.js';

interface Question {
  where: string;
  values: unknown[];
  limit: number;
}

@Injectable()
export class BuyerOrders {
  private readonly questions = new Batcher<null, Question, Order[]>({
    run: (_, questions) => this.readAll(questions),
    maxSize: 200,
  });

  constructor(private readonly database: Database) {}

  /** In one activity or in all, and one more than the limit if there are more. */
  list(buyerId: string, query: ListQuery, activityNo?: number): Promise<Order[]> {
    const before = orderKeyOf(cursorMatching(query, ORDER_ID) ?? '');
    const conditions = ['buyerId = ?'];
    const values: unknown[] = [buyerId];
    if (activityNo) {
      conditions.push('activityNo = ?');
      values.push(activityNo);
    }
    if (before) {
      conditions.push('(activityNo, id) < (?, ?)');
      values.push(before.activityNo, before.id);
    }
    return this.questions.add(null, {
      where: conditions.join(' AND '),
      values,
      limit: query.limit + 1,
    });
  }

  private async readAll(questions: Question[]): Promise<Order[][]> {
    const newestFirst = 'ORDER BY activityNo DESC, id DESC';
    const selects = questions.map(
      ({ where }) => `(SELECT ? AS question, orders.* FROM orders FORCE INDEX (by_buyer)
        WHERE ${where} ${newestFirst} LIMIT ?)`,
    );
    const rows = await this.database.run((sql) =>
      sql.query<(RawOrder & { question: number })[]>(
        `${selects.join(' UNION ALL ')} ${newestFirst}`,
        questions.flatMap(({ values, limit }, index) => [index, ...values, limit]),
      ),
    );
    const answers = questions.map((): RawOrder[] => []);
    for (const row of rows) answers[row.question]?.push(row);
    return answers.map(ordersOf);
  }
}
