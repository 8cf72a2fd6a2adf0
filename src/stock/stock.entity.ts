import { Column, Entity, PrimaryColumn } from 'typeorm';

export const MAX_STOCK = 10_000_000;

/** One item's units. The migration's CHECK keeps `held + sold <= total`. */
export interface Counters {
  total: number;
  held: number;
  sold: number;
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
}

export function newCounters(total: number): Counters {
  return { total, held: 0, sold: 0 };
}

/** The units that anyone may buy now. */
export function availableOf({ total, held, sold }: Counters): number {
  return total - held - sold;
}
