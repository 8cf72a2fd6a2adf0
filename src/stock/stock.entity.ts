import { Column, Entity, PrimaryColumn } from 'typeorm';

export const MAX_STOCK = 10_000_000;

/** One item's units. The migration's CHECK keeps `held + sold <= total`. */
export interface Counters {
  total: number;
  held: number;
  sold: number;
  /** Entries in its waitlist or draw. */
  waiting: number;
  /** 1 while the line is owed more of the free units than one transaction could hand out. */
  promoting: 0 | 1;
}

@Entity('stock')
export class StockRow implements Counters {
  @PrimaryColumn('int') activityNo!: number;
  /** The item's position in its activity. */
  @PrimaryColumn('int') item!: number;
  @Column('varchar') sku!: string;
  @Column('int') total!: number;
  @Column('int') held!: number;
  @Column('int') sold!: number;
  @Column('int') waiting!: number;
  @Column('int') promoting!: 0 | 1;
}

export function newCounters(total: number): Counters {
  return { total, held: 0, sold: 0, waiting: 0, promoting: 0 };
}

export function freeOf({ total, held, sold }: Counters): number {
  return total - held - sold;
}

/** The units that anyone may buy now. */
export function availableOf(counters: Counters): number {
  return counters.promoting ? 0 : freeOf(counters);
}
