import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

export interface DomainEvent {
  type: string;
  data: object;
}

/** Events of one transaction. They share a row, so that they cost the transaction little. */
@Entity('outbox')
export class OutboxRow {
  @PrimaryGeneratedColumn({ type: 'bigint' }) no!: number;
  @Column('simple-json') events!: DomainEvent[];
  @Column('datetime') createdAt!: Date;
}
