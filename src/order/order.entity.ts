import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Address } from './address.js';
import type { OrderReason, RecordedStatus } from './order-status.js';

export const MAX_QUANTITY = 1000;
/** Few enough that neither this process nor Redis is busy with them for long. */
export const MAX_ORDERS_PER_COMMIT = 3000;

@Entity('orders')
export class OrderRow {
  @PrimaryColumn('int') activityNo!: number;
  @PrimaryColumn('varchar') id!: string;
  @Column('varchar') buyerId!: string;
  @Column('varchar') sku!: string;
  @Column('int') quantity!: number;
  @Column('bigint') unitPrice!: number;
  @Column('varchar') status!: RecordedStatus;
  @Column('varchar', { nullable: true }) reason!: OrderReason | null;
  /** Whether a refund put the units back on sale. */
  @Column('boolean') restocked!: boolean;
  @Column('simple-json', { nullable: true }) address!: Address | null;
  @Column('varchar', { nullable: true }) paymentMethod!: string | null;
  @Column('varchar', { nullable: true }) paymentId!: string | null;
  @Column('datetime', { nullable: true }) expiresAt!: Date | null;
  @Column('datetime', { nullable: true }) paidAt!: Date | null;
  @Column('datetime') createdAt!: Date;
  @Column('datetime') updatedAt!: Date;
  @Column('int') version!: number;
  /** The activity's seq at the commit that last changed this order. Sync follows it. */
  @Column('bigint') seq!: number;
}

/** One version of an order. */
export type Order = Readonly<OrderRow>;
