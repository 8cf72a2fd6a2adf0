// An identity provider on loopback: a key set, and tokens signed with its keys.
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createSigner } from 'fast-jwt';
import type { Env } from './instance.js';

const [iss, aud] = ['https://id.example.com', 'seckill'];

export class IdentityProvider {
  keys: object[] = [];
  fetches = 0;
  isDown = false;
  env: Env = {};

  private readonly server = createServer((_, response) => {
    this.fetches++;
    response.writeHead(this.isDown ? 502 : 200).end(JSON.stringify({ keys: this.keys }));
  });

  async start(): Promise<this> {
    await once(this.server.listen(0, '127.0.0.1').unref(), 'listening');
    this.env = {
      BUYER_JWT_SECRET: undefined,
      BUYER_JWKS_URL: `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/keys`,
      BUYER_JWT_ISSUER: iss,
      BUYER_JWT_AUDIENCE: aud,
    };
    return this;
  }

  /** Publishes a new key, and returns what signs with it. */
  addKey(kid: string, algorithm: 'RS256' | 'RS512' | 'ES256'): (claims: object) => string {
    const { publicKey, privateKey } =
      algorithm === 'ES256'
        ? generateKeyPairSync('ec', { namedCurve: 'P-256' })
        : generateKeyPairSync('rsa', { modulusLength: 2048 });
    this.keys.push({ ...publicKey.export({ format: 'jwk' }), kid, use: 'sig' });
    const key = privateKey.export({ type: 'pkcs8', format: 'pem' });
    const sign = createSigner({ key, kid, algorithm, expiresIn: 3600_000 });
    return (claims) => sign({ iss, aud, ...claims });
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }
}
