// What `seckill demo` serves, on a deployment's servers, which spares starting three more.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Client } from './client.js';
import type { Env } from './instance.js';

const SCRIPT = `
  import { startWithPretendShop } from './dist/src/cli/demo-shop.js';
  import { openSampleSale } from './dist/src/cli/sample-sale.js';
  process.stdin.on('end', () => process.exit()).resume();
  const { url } = await startWithPretendShop(process.env);
  await openSampleSale(url, process.env.ADMIN_API_KEY);
  console.log('Ready at', url);
`;

/** The process ends with its input, so it cannot outlive the test. */
export async function withDemo(env: Env, work: (demo: Client) => Promise<void>): Promise<void> {
  const child = spawn(process.execPath, ['--input-type=module', '--eval', SCRIPT], {
    env: { ...env, PORT: '0', LOG_LEVEL: 'warn' },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const closed = once(child, 'close');
  try {
    const url = await new Promise<string>((ready, failed) => {
      createInterface({ input: child.stdout }).on('line', (line) => {
        if (line.startsWith('Ready at ')) ready(line.slice('Ready at '.length));
      });
      child.once('close', () => failed(new Error('The demo did not start')));
    });
    await work(new Client(url));
  } finally {
    child.stdin.end();
    await closed;
  }
}
