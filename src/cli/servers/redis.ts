// A private Redis that has every write on disk before it answers.
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { awaitEarlierRun } from './child.js';
import { openDataFolder, rememberedSecret, writePrivate } from './data-folder.js';
import { claimPort, LOOPBACK } from './ports.js';
import type { Programs } from './programs.js';
import { ServerProcess, type Server } from './server-process.js';

export interface RedisOptions {
  /** Nodes that talk to each other need the same one. Generated when left out. */
  password?: string;
  /** Lines for the end of redis.conf, where they override ours. */
  extraConfig?: string[];
  sentinel?: boolean;
}

const DURABLE = ['appendonly yes', 'appendfsync always', 'save ""', 'maxmemory-policy noeviction'];

export async function startRedis(
  programs: Programs,
  folder: string,
  options: RedisOptions = {},
): Promise<Server> {
  const home = await openDataFolder(folder, programs.redis.kind);
  const password = options.password ?? (await rememberedSecret(home, 'password'));
  const port = await claimPort();
  const configFile = join(home, 'redis.conf');
  const command = {
    name: 'Redis',
    folder: home,
    program: programs.redis.path,
    args: options.sentinel ? [configFile, '--sentinel'] : [configFile],
  };

  // Written here and not on each restart, so that what Redis adds to it in a failover survives.
  await awaitEarlierRun(command);
  const quotedPassword = JSON.stringify(password);
  await writePrivate(configFile, [
    `bind ${LOOPBACK}`,
    `port ${port}`,
    `requirepass ${quotedPassword}`,
    ...(options.sentinel ? [] : [`masterauth ${quotedPassword}`, ...DURABLE]),
    ...(options.extraConfig ?? []),
  ]);

  const url = `redis://:${encodeURIComponent(password)}@${LOOPBACK}:${port}`;
  const server = new ServerProcess({ ...command, port, probe: () => ping(url) });
  await server.start();
  return { url, process: server };
}

/** Redis refuses PING until it has loaded its data. */
async function ping(url: string): Promise<void> {
  const client = new Redis(url, {
    lazyConnect: true,
    enableReadyCheck: false,
    retryStrategy: null,
    commandTimeout: 2_000,
    disconnectTimeout: 0,
  });
  // The calls below reject too. Without a listener, ioredis would print each refusal.
  client.on('error', () => undefined);
  try {
    await client.connect();
    await client.ping();
  } finally {
    client.disconnect();
  }
}
