// Serves the buyer's page and the dashboard, which web/build.ts has put in dist/web.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';

/** This file runs from dist/src/app. */
const FOLDER = new URL('../../web/', import.meta.url);

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  // Shops keep their pictures on hosts of their own.
  "img-src 'self' https:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // The browser then refuses to turn any string into markup.
  "require-trusted-types-for 'script'",
];

const HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': POLICY.join('; '),
  'cache-control': 'public, max-age=0, s-maxage=1',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

export function servePages(app: NestFastifyApplication, isDemo: boolean): void {
  // An asset's name holds a hash of its content.
  app.useStaticAssets({
    root: fileURLToPath(new URL('assets', FOLDER)),
    prefix: '/assets/',
    decorateReply: false,
    index: false,
    preCompressed: true,
    immutable: true,
    maxAge: '365d',
  });
  const files = { '/': isDemo ? 'demo.html' : 'buyer.html', '/dashboard': 'dashboard.html' };
  const fastify = app.getHttpAdapter().getInstance();
  for (const [path, file] of Object.entries(files)) {
    let html: Buffer | undefined;
    fastify.get(path, (_, reply) => {
      reply.headers(HEADERS).send((html ??= readFileSync(new URL(file, FOLDER))));
    });
  }
}
