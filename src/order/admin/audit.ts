// Recounts an activity from its order rows, and holds that against its counters and its gate.
import { Injectable } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { ActivityTable, at, type StateFlag } from '../../activity/index.js';
import { Database, isUnavailable, Shown, type Sql } from '../../platform/index.js';
import { availableOf, Gate, listLengthOf } from '../../stock/index.js';
import { roomOf } from '../gate/gate-snapshot.js';
import { COUNTED_STATUSES, counterOf, type RecordedStatus } from '../order-status.js';

class AuditItem {
  @Shown('runner-42') sku!: string;
  @Shown(100) total!: number;
  @Shown(37) available!: number;
  @Shown(43) held!: number;
  @Shown(20) sold!: number;
}

export class AuditView {
  @Shown(true, { description: 'No problems were found' }) ok!: boolean;
  @Shown(true, { description: 'No claim is undecided, and the gate has the last commit' })
  settled!: boolean;
  @ApiProperty({ type: [String], example: [] }) problems!: string[];
  @ApiProperty({ type: [AuditItem] }) items!: AuditItem[];
}

interface Tally {
  sku: string;
  status: RecordedStatus;
  restocked: number;
  orders: number;
  units: number;
}

@Injectable()
export class Audit {
  constructor(
    private readonly database: Database,
    private readonly activities: ActivityTable,
    private readonly gate: Gate,
  ) {}

  async run(activityId: string): Promise<AuditView> {
    const no = await this.activities.numberOf(activityId);
    const { flag, items, problems } = await this.database.snapshot(async (sql) => {
      const flag = await this.activities.getIn(sql, no);
      const tallies = await sql.query<Tally[]>(
        `SELECT sku, status, restocked, COUNT(*) AS orders, SUM(quantity) AS units
         FROM orders FORCE INDEX (PRIMARY) WHERE activityNo = ? GROUP BY sku, status, restocked`,
        [no],
      );
      const items = recount(flag, tallies);
      const problems = [
        ...counterProblems(flag, items),
        ...lineProblems(flag, tallies),
        ...(await limitProblems(sql, flag)),
        ...(await paymentProblems(sql, no, tallies)),
      ];
      return { flag, items, problems };
    });
    const gate = await this.checkGate(flag);
    problems.push(...gate.problems);
    return { ok: problems.length === 0, settled: gate.settled, problems, items };
  }

  /** A gate that is busy, behind or out of reach is unsettled, which is not the same as wrong. */
  private async checkGate(flag: StateFlag): Promise<{ settled: boolean; problems: string[] }> {
    if (flag.stock.some(({ promoting }) => promoting)) return { settled: false, problems: [] };
    if (!flag.hasGate) return { settled: true, problems: [] };
    const { activity } = flag;
    const shards = await this.gate.inspect(activity).catch((error: unknown) => {
      if (!isUnavailable(error)) throw error;
    });
    const quiet = shards?.filter((s) => s.isReady && s.seq === flag.seq && s.claims === 0);
    const settled = quiet?.length === activity.shards;
    if (!shards || !settled) return { settled: false, problems: [] };
    const problems = shards.flatMap(({ lengths = [] }, shard) =>
      lengths.flatMap((length, item) => {
        const expected = listLengthOf(activity, roomOf(flag, item));
        const { sku } = at(activity.items, item);
        return length === expected ? [] : `${sku}: shard ${shard} lists ${length}, not ${expected}`;
      }),
    );
    return { settled, problems };
  }
}

function recount({ activity, stock }: StateFlag, tallies: Tally[]): AuditItem[] {
  return activity.items.map(({ sku }, item) => {
    const counters = { ...at(stock, item), held: 0, sold: 0 };
    for (const { status, restocked, units } of tallies.filter((tally) => tally.sku === sku)) {
      const counter = counterOf({ status, restocked: restocked === 1 });
      if (counter) counters[counter] += units;
    }
    const { total, held, sold } = counters;
    return { sku, total, available: availableOf(counters), held, sold };
  });
}

function counterProblems({ stock }: StateFlag, items: AuditItem[]): string[] {
  return items.flatMap((item, position) => {
    const counters = at(stock, position);
    const problems = (['held', 'sold'] as const)
      .filter((name) => item[name] !== counters[name])
      .map(
        (name) => `${item.sku}: orders have ${item[name]} ${name}, the counter ${counters[name]}`,
      );
    const excess = item.held + item.sold - item.total;
    return excess > 0 ? [...problems, `${item.sku}: oversold by ${excess}`] : problems;
  });
}

function lineProblems({ activity, stock }: StateFlag, tallies: Tally[]): string[] {
  return activity.items.flatMap(({ sku }, item) => {
    const found = tallies.find((t) => t.sku === sku && t.status === 'waiting')?.orders ?? 0;
    const { waiting } = at(stock, item);
    return found === waiting ? [] : `${sku}: ${found} orders are waiting, the counter ${waiting}`;
  });
}

async function limitProblems(sql: Sql, { activity }: StateFlag): Promise<string[]> {
  const overLimit = async (skus: string[], groups: string, limit: number): Promise<string[]> => {
    const rows = await sql.query<{ buyerId: string; units: number }[]>(
      // The hint has MySQL sort, where a temporary table of all buyers would spill to disk.
      `SELECT SQL_BIG_RESULT buyerId, SUM(quantity) AS units FROM orders FORCE INDEX (PRIMARY)
       WHERE activityNo = ? AND status IN (?) AND sku IN (?)
       GROUP BY ${groups} HAVING units > ? LIMIT 10`,
      [activity.no, COUNTED_STATUSES, skus, limit],
    );
    return rows.map(
      ({ buyerId, units }) => `buyer ${buyerId} has ${units}, past a limit of ${limit}`,
    );
  };
  const { items, perBuyerLimit } = activity;
  const skusOf = (some: typeof items): string[] => some.map(({ sku }) => sku);
  const problems = perBuyerLimit ? await overLimit(skusOf(items), 'buyerId', perBuyerLimit) : [];
  for (const limit of new Set(items.flatMap((item) => item.perBuyerLimit ?? []))) {
    const limited = items.filter((item) => item.perBuyerLimit === limit);
    problems.push(...(await overLimit(skusOf(limited), 'buyerId, sku', limit)));
  }
  return problems;
}

async function paymentProblems(sql: Sql, activityNo: number, tallies: Tally[]): Promise<string[]> {
  const [row] = await sql.query<{ applied: number }[]>(
    "SELECT COUNT(*) AS applied FROM payments WHERE activityNo = ? AND status = 'applied'",
    [activityNo],
  );
  const paid = tallies.reduce((sum, t) => sum + (t.status === 'paid' ? t.orders : 0), 0);
  return paid === row?.applied ? [] : [`${paid} orders are paid, by ${row?.applied} payments`];
}
