// Settings for the commands that act as clients, which also work beside a demo with no set-up.
import { existsSync } from 'node:fs';
import { createBuyerTokenSigner } from '../platform/auth/token-signer.js';
import { readEnvironment, readSome, type Environment } from '../platform/config/settings.js';
import { rememberedSecret } from './servers/data-folder.js';

export const DEMO_FOLDER = '.seckill';

const TOKEN_LIFE_SECONDS = 24 * 3600;

export async function readDemoSecrets(): Promise<Environment> {
  return {
    ADMIN_API_KEY: await rememberedSecret(DEMO_FOLDER, 'admin-key'),
    CODE_SECRET: await rememberedSecret(DEMO_FOLDER, 'code-secret'),
    BUYER_JWT_SECRET: await rememberedSecret(DEMO_FOLDER, 'buyer-secret'),
  };
}

export async function readClientEnvironment(): Promise<Environment> {
  return { ...(existsSync(DEMO_FOLDER) && (await readDemoSecrets())), ...readEnvironment() };
}

export function buyerTokenSignerFor(environment: Environment): (buyerId: string) => string {
  const settings = readSome(
    environment,
    'BUYER_JWT_SECRET',
    'BUYER_JWT_ID_CLAIM',
    'BUYER_JWT_ISSUER',
    'BUYER_JWT_AUDIENCE',
  );
  return createBuyerTokenSigner(settings, TOKEN_LIFE_SECONDS);
}
