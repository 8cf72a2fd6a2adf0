// `seckill demo`: the whole product on private servers, with something to try.
import { randomBytes } from 'node:crypto';
import type { RunningApp } from '../app/app.js';
import { readEnvironment, type Environment } from '../platform/index.js';
import { buyerTokenSignerFor, DEMO_FOLDER, readDemoSecrets } from './client-environment.js';
import { startWithPretendShop } from './demo-shop.js';
import { openSampleSale, SAMPLE_SKU } from './sample-sale.js';
import { startServers, type Servers } from './servers/index.js';
import { stopOnSignal } from './stop-signal.js';

/** The demo takes no others: a `.env` that is meant for production must not lead it there. */
const HONOURED = [
  'HOST',
  'PORT',
  'LOG_LEVEL',
  'BUYER_RATE_LIMIT',
  'CORS_ORIGINS',
  'WEBHOOK_ALLOWED_HOSTS',
];

export async function demo(): Promise<void> {
  let servers: Servers | undefined;
  let app: RunningApp | undefined;
  const stop = async (): Promise<void> => {
    await app?.stop();
    await servers?.stop();
  };
  // Servers that are still starting stop by themselves when this process ends.
  stopOnSignal(async () => {
    console.log(`\nStopping. The data stays in ${DEMO_FOLDER}/.`);
    await stop();
  });

  try {
    servers = await startServers(DEMO_FOLDER, (line) => console.log(line));
    const given = Object.entries(readEnvironment()).filter(([name]) => HONOURED.includes(name));
    const environment: Environment = {
      LOG_LEVEL: 'warn',
      ...Object.fromEntries(given),
      ...servers.settings,
      ...(await readDemoSecrets()),
    };
    app = await startWithPretendShop(environment);
    const saleId = await openSampleSale(app.url, environment.ADMIN_API_KEY ?? '');
    console.log(welcomeOf(app.url, saleId, environment));
  } catch (error) {
    await stop();
    throw error;
  }
}

function welcomeOf(url: string, saleId: string, environment: Environment): string {
  // A new buyer on each start, who is still within the limit.
  const token = buyerTokenSignerFor(environment)(`buyer-${randomBytes(3).toString('hex')}`);
  return `
Seckill is running, and a sample sale is open.

  Buyer's page ${url}/
  Dashboard    ${url}/dashboard
  Swagger UI   ${url}/docs
  Admin key    ${environment.ADMIN_API_KEY}

Buy something, in another terminal:

  SALE=${url}/v1/activities/${saleId}
  AUTH='Authorization: Bearer ${token}'
  CODE=$(curl -s -X POST $SALE/codes -H "$AUTH" | cut -d'"' -f4)
  curl -s $SALE/orders -H "$AUTH" -d '{"code":"'$CODE'","sku":"${SAMPLE_SKU}"}'; echo
  curl -s "$SALE/orders/\${CODE%%.*}?wait=5" -H "$AUTH"; echo

Ctrl-C stops everything.`;
}
