// Prometheus metrics. No label grows with buyers, orders or activities.
import { Injectable } from '@nestjs/common';
import { collectDefaultMetrics, Counter, Histogram, Registry } from 'prom-client';

/** A labelled counter that costs one map update on the request path. */
class Tally {
  private readonly counts = new Map<string, number>();

  constructor(registry: Registry, name: string, label: string, help: string) {
    const { counts } = this;
    new Counter({
      name,
      help,
      labelNames: [label],
      registers: [registry],
      collect(): void {
        for (const [value, count] of counts) this.inc({ [label]: value }, count);
        counts.clear();
      },
    });
  }

  add(value: string): void {
    this.counts.set(value, (this.counts.get(value) ?? 0) + 1);
  }
}

@Injectable()
export class Metrics {
  readonly registry = new Registry();
  readonly outcomes = new Tally(
    this.registry,
    'seckill_outcomes_total',
    'code',
    'Answers: accepted, reserved or replayed on the buy route, and every problem by its code',
  );
  readonly orderChanges = new Tally(
    this.registry,
    'seckill_order_changes_total',
    'status',
    'Committed changes to orders, by the status that they led to',
  );
  readonly webhookAttempts = new Tally(
    this.registry,
    'seckill_webhook_attempts_total',
    'result',
    'Attempts to deliver a webhook',
  );
  readonly claimToCommit = new Histogram({
    name: 'seckill_claim_to_commit_seconds',
    help: 'Time from the claim to its commit, for the oldest claim of each transaction',
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 1, 2.5, 5, 15, 60],
    registers: [this.registry],
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }
}
