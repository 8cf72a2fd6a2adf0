// The scenarios by name, in groups.
import type { Scenario } from '../rig.js';
import { expiry, payments, webhooks } from './after-the-rush.js';
import { bare, redisLock, rowLock } from './baselines.js';
import { buy, buyWith, journey, reading, refusals } from './buying.js';
import { halfLoad, sellOutNews } from './latency.js';

const core = {
  bare,
  'row-lock': rowLock,
  'redis-lock': redisLock,
  buy,
  queued: buyWith('queued mode', { tuning: { mode: 'queued' } }),
  direct: buyWith('direct mode', { tuning: { mode: 'direct' } }),
  shards: buyWith('8 shards on one Redis', { tuning: { shards: 8 } }),
  journey,
  refusals,
  read: reading('Reading an activity', {}, ({ id }) => `GET /v1/activities/${id}`),
  'half-load': halfLoad,
  'sell-out': sellOutNews,
};

const lifecycle = { payments, expiry, webhooks };

export const SCENARIOS: Record<string, Scenario> = { ...core, ...lifecycle };

export const GROUPS: Record<string, string[]> = {
  core: Object.keys(core),
  lifecycle: Object.keys(lifecycle),
  all: Object.keys(SCENARIOS),
};
