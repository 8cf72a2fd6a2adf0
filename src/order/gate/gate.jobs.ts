// The scheduled work on gates. Each job is safe to run twice, and on any worker.
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { closesAt, StateFlags, type Activity, type StateFlag } from '../../activity/index.js';
import { Broker, Clock, Jobs, Status } from '../../platform/index.js';
import { Gate, shardsOf } from '../../stock/index.js';
import { Ledger } from '../ledger/ledger.js';
import { Recorder } from '../ledger/recorder.js';
import { GateSync } from './gate-sync.js';

const PRELOAD_AHEAD_MS = 10 * 60_000;
/** RabbitMQ has this long to deliver a claim before the sweep takes it from Redis. */
const SWEEP_AFTER_MS = 2000;
const SWEEP_SIZE = 1000;
/** Covers a claim of the last moment that is still on its way to Redis. */
const RETIRE_AFTER_MS = 3000;
/** By then every instance has heard that the gate is no longer wanted. */
const DROP_AFTER_MS = 2000;

@Injectable()
export class GateJobs implements OnApplicationBootstrap {
  private readonly dropped = new WeakSet<StateFlag>();

  constructor(
    private readonly flags: StateFlags,
    private readonly gate: Gate,
    private readonly sync: GateSync,
    private readonly ledger: Ledger,
    private readonly recorder: Recorder,
    private readonly broker: Broker,
    private readonly jobs: Jobs,
    private readonly clock: Clock,
    status: Status,
  ) {
    status.register(() => this.readBacklog());
  }

  onApplicationBootstrap(): void {
    this.preload();
  }

  /** Loads goods and stock lists for sales that start soon, and keeps running ones in step. */
  @Interval(1000)
  preload(): void {
    if (this.jobs.isWorker) for (const flag of this.gated()) this.sync.refresh(flag);
  }

  /** Records claims straight from Redis. This covers a lost message, a dead broker and a backlog. */
  @Interval(500)
  sweep(): void {
    for (const { activity } of this.gated()) {
      for (const shard of shardsOf(activity)) {
        this.jobs.runOnWorker(`sweep ${activity.no}:${shard}`, () =>
          this.sweepAll(activity, shard),
        );
      }
    }
  }

  /** Retires activities that are over and have no claims or holds, then drops their gates. */
  @Interval(1000)
  cleanUp(): void {
    const now = this.clock.now();
    for (const flag of this.flags.all()) {
      const { activity, retiredAt } = flag;
      const name = `clean up ${activity.no}`;
      if (!retiredAt) {
        const isOver =
          now > closesAt(activity) + RETIRE_AFTER_MS && !flag.hasHolds && !flag.hasLine;
        if (isOver) this.jobs.runOnWorker(name, () => this.retire(flag));
      } else if (now > +retiredAt + DROP_AFTER_MS && !this.dropped.has(flag)) {
        this.jobs.runOnWorker(name, () => this.drop(flag));
      }
    }
  }

  private gated(): StateFlag[] {
    const soon = this.clock.now() + PRELOAD_AHEAD_MS;
    return this.flags.all().filter((flag) => flag.hasGate && +flag.activity.startsAt < soon);
  }

  private async sweepAll(activity: Activity, shard: number): Promise<void> {
    const wanted = { minAgeMs: this.broker.isUp ? SWEEP_AFTER_MS : 0, max: SWEEP_SIZE };
    for (let hasMore = true; hasMore && !this.jobs.stopping;) {
      const old = await this.gate.oldClaims(activity, shard, wanted);
      if (old.claims.length === 0) return;
      await this.recorder.record(activity.no, old.claims);
      // The gate has to drop these before the next look, or that would find them again.
      const flag = await this.flags.get(activity.id);
      await this.sync.follow({ flag, previousSeq: flag.seq, orders: [] });
      hasMore = old.hasMore;
    }
  }

  private async retire({ activity, hasGate }: StateFlag): Promise<void> {
    if (hasGate) {
      const shards = await this.gate.inspect(activity);
      if (shards.filter(({ claims }) => claims === 0).length < activity.shards) return;
    }
    await this.ledger.write(activity.no, ({ locked, now }) => {
      const { before } = locked;
      if (before.retiredAt || before.hasHolds || before.stateAt(+now) !== 'ended') return;
      locked.retiredAt = now;
      locked.hasChanges = true;
    });
  }

  private async drop(flag: StateFlag): Promise<void> {
    if (flag.activity.mode !== 'direct') await this.gate.drop(flag.activity);
    this.dropped.add(flag);
  }

  private async readBacklog(): Promise<{ pendingClaims: number; oldestClaimSeconds: number }> {
    const shards = await Promise.all(
      this.gated().flatMap(({ activity }) =>
        shardsOf(activity).map((n) => this.gate.oldClaims(activity, n, { minAgeMs: 0, max: 1 })),
      ),
    );
    return {
      pendingClaims: shards.reduce((sum, { count }) => sum + count, 0),
      oldestClaimSeconds: Math.max(0, ...shards.map(({ oldestAgeMs }) => oldestAgeMs)) / 1000,
    };
  }
}
