// Fastify as this service needs it: bounded, and forgiving about how JSON is sent.
import {
  createServer,
  type IncomingMessage,
  type RequestListener,
  type ServerResponse,
} from 'node:http';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { MAX_BODY_BYTES, parseJsonBody } from './json-body.js';

/** Past this, new connections are closed at once. */
const MAX_CONNECTIONS = 16_000;
/** An id of 200 characters, each of four bytes and percent-encoded. */
const MAX_PATH_PART_LENGTH = 2400;
const TIMEOUTS = {
  requestTimeout: 30_000,
  // Longer than the 60 s of common load balancers, so that they close idle connections first.
  keepAliveTimeout: 72_000,
};

interface Hooks {
  /** Sees each request before Fastify does, and returns whether it has dealt with it. */
  first: (request: IncomingMessage, response: ServerResponse) => boolean;
  /** Answers the errors that arise before a route is found. */
  onError: (reply: FastifyReply, error: unknown) => void;
}

export function createHttpAdapter(hooks: Hooks): FastifyAdapter {
  const adapter = new FastifyAdapter({
    serverFactory: (route: RequestListener) =>
      createServer(TIMEOUTS, (request, response) => {
        if (!hooks.first(request, response)) route(request, response);
      }),
    bodyLimit: MAX_BODY_BYTES,
    // A request that reached us while we stop is still served.
    return503OnClosing: false,
    skipMiddie: true,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: MAX_PATH_PART_LENGTH },
    frameworkErrors: (error: Error, _: FastifyRequest, reply: FastifyReply) =>
      hooks.onError(reply, error),
  });
  const fastify = adapter.getInstance();
  fastify.server.maxConnections = MAX_CONNECTIONS;
  fastify.decorateRequest('buyer');
  fastify.removeAllContentTypeParsers();
  // Every body is JSON, whatever its label: `curl -d` calls it a form. No route trusts cookies,
  // so a form on another site gains nothing by this.
  fastify.addContentTypeParser('*', { parseAs: 'buffer' }, (_: FastifyRequest, body: Buffer) =>
    Promise.resolve(body).then(parseJsonBody),
  );
  return adapter;
}
