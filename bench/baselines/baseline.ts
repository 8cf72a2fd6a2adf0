// Starts a baseline as a process of its own.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { Env } from '../../test/support/instance.js';

export interface Baseline {
  url: string;
  stop(): void;
}

export async function startBaseline(name: string, env: Env): Promise<Baseline> {
  const child = fork(new URL(`${name}.ts`, import.meta.url), { env: { ...process.env, ...env } });
  const [port] = (await once(child, 'message')) as [number];
  return { url: `http://127.0.0.1:${port}`, stop: () => child.kill() };
}
