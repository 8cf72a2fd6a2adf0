// Fastify as this service needs it: bounded, and forgiving about how JSON is sent.
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { invalidField } from '../problem.js';
import { reasonOf } from '../startup-error.js';

export const JSON_TYPE = 'application/json; charset=utf-8';
export const MAX_BODY_BYTES = 1024 * 1024;

/** Past this, the operating system's accept queue and the load balancer hold the rest. */
const MAX_CONNECTIONS = 16_000;
/** An id of 200 characters, each of four bytes and percent-encoded. */
const MAX_PATH_PART_LENGTH = 2400;

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function createHttpAdapter(
  onError: (reply: FastifyReply, error: unknown) => void,
): FastifyAdapter {
  const adapter = new FastifyAdapter({
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: 30_000,
    // A request that reached us while we stop is still served.
    return503OnClosing: false,
    skipMiddie: true,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: MAX_PATH_PART_LENGTH },
    frameworkErrors: (error: Error, _: FastifyRequest, reply: FastifyReply) =>
      onError(reply, error),
  });
  const fastify = adapter.getInstance();
  fastify.server.maxConnections = MAX_CONNECTIONS;
  fastify.decorateRequest('buyer');
  fastify.removeAllContentTypeParsers();
  // Every body is JSON, whatever its label: `curl -d` calls it a form. No route trusts cookies,
  // so a form on another site gains nothing by this.
  for (const type of ['application/json', '*']) {
    fastify.addContentTypeParser(type, { parseAs: 'buffer' }, (_, body, done) => {
      let parsed: unknown;
      try {
        const text = utf8.decode(body as Buffer);
        parsed = text.trim() === '' ? undefined : JSON.parse(text);
      } catch (error) {
        return done(invalidField('body', `must be JSON in UTF-8: ${reasonOf(error)}`));
      }
      done(null, parsed);
    });
  }
  return adapter;
}
