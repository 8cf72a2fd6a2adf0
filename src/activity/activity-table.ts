// Reads activities, with their stock, as flags.
import { Injectable } from '@nestjs/common';
import { In, type FindManyOptions } from 'typeorm';
import { Database, notFound, type Sql } from '../platform/index.js';
import { StockTable } from '../stock/index.js';
import { ActivityRow } from './activity.entity.js';
import { StateFlag } from './state-flag.js';

@Injectable()
export class ActivityTable {
  constructor(
    private readonly database: Database,
    private readonly stockTable: StockTable,
  ) {}

  find(options: FindManyOptions<ActivityRow>): Promise<StateFlag[]> {
    return this.database.snapshot((sql) => this.findIn(sql, options));
  }

  findByNo(nos: number[]): Promise<StateFlag[]> {
    return this.find({ where: { no: In(nos) } });
  }

  /** Drafts too. */
  async get(id: string): Promise<StateFlag> {
    const [flag] = await this.find({ where: { id } });
    if (!flag) throw notFound('activity');
    return flag;
  }

  /** For a caller whose snapshot also has to cover the activity's orders. */
  async getIn(sql: Sql, no: number): Promise<StateFlag> {
    const [flag] = await this.findIn(sql, { where: { no } });
    if (!flag) throw notFound('activity');
    return flag;
  }

  async numberOf(id: string): Promise<number> {
    const row = await this.database.run((sql) =>
      sql.findOne(ActivityRow, { select: { no: true }, where: { id } }),
    );
    if (!row) throw notFound('activity');
    return row.no;
  }

  /** The activities with a commit at or after a time. Rehearsals are left out. */
  async numbersChangedSince(time: Date): Promise<number[]> {
    const rows = await this.database.run((sql) =>
      sql.query<{ no: number }[]>(
        'SELECT no FROM activities WHERE updatedAt >= ? AND NOT rehearsal',
        [time],
      ),
    );
    return rows.map(({ no }) => no);
  }

  /** The published activities that are not retired, or were retired after a time. */
  readSeqs(retiredAfter: Date): Promise<{ no: number; seq: number }[]> {
    return this.database.run((sql) =>
      sql.query(
        `SELECT no, seq FROM activities
         WHERE (retiredAt IS NULL OR retiredAt > ?) AND publishedAt IS NOT NULL`,
        [retiredAfter],
      ),
    );
  }

  private async findIn(sql: Sql, options: FindManyOptions<ActivityRow>): Promise<StateFlag[]> {
    const rows = await sql.find(ActivityRow, options);
    if (rows.length === 0) return [];
    const nos = rows.map(({ no }) => no);
    const { stock } = await this.stockTable.read(sql, nos);
    return rows.map((row) => new StateFlag(row, stock.get(row.no) ?? [], row));
  }
}
