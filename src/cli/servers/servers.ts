// Starts and stops the three servers together, in one locked folder.
import { join } from 'node:path';
import { privateFolder } from './data-folder.js';
import { lockFolder } from './folder-lock.js';
import { startMysql } from './mysql.js';
import { findPrograms } from './programs.js';
import { startRabbit, type RabbitServer } from './rabbit.js';
import { startRedis } from './redis.js';
import type { Server } from './server-process.js';
import type { Report } from './setup.js';

export interface Servers {
  settings: { DATABASE_URL: string; REDIS_URL: string; AMQP_URL: string };
  redis: Server;
  mysql: Server;
  rabbit: RabbitServer;
  stop(): Promise<void>;
}

export async function startServers(folder: string, report: Report): Promise<Servers> {
  const home = await privateFolder(folder);
  const unlock = await lockFolder(home);
  const starts: Promise<Server>[] = [];

  async function track<T extends Server>(name: string, start: Promise<T>): Promise<T> {
    starts.push(start);
    const server = await start;
    report(`${name} is ready on port ${server.process.port}`);
    return server;
  }

  async function stop(): Promise<void> {
    // A start that failed has left nothing running.
    await Promise.allSettled(starts.map(async (start) => (await start).process.stop()));
    await unlock();
  }

  try {
    const programs = await findPrograms(report, home);
    report('Starting Redis, MySQL and RabbitMQ');
    const [redis, mysql, rabbit] = await Promise.all([
      track('Redis', startRedis(programs, join(home, 'redis'))),
      track('MySQL', startMysql(programs, join(home, 'mysql'))),
      track('RabbitMQ', startRabbit(programs, join(home, 'rabbit'))),
    ]);
    const settings = { DATABASE_URL: mysql.url, REDIS_URL: redis.url, AMQP_URL: rabbit.url };
    return { settings, redis, mysql, rabbit, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
