// Starts one instance, and stops it without dropping what it has accepted.
import 'reflect-metadata';
import cors from '@fastify/cors';
import { Logger, type DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { createHttpAdapter, JsonLogger, notFound, ProblemFilter } from '../platform/index.js';
import { PubSubTransport, reasonOf, Redis, RequestPipe } from '../platform/index.js';
import { StartupError, type Settings } from '../platform/index.js';
import { AppModule } from './app.module.js';
import { serveSwagger } from './swagger.js';

export interface RunningApp {
  url: string;
  stop(): Promise<void>;
}

/** The kernel caps this at net.core.somaxconn. Node's default of 511 is less than one crowd. */
const ACCEPT_QUEUE = 8192;
const DRAIN_MS = 5000;
const WORKER_ROUTES = /^\/(health\/|metrics|v1\/admin\/status)/;

export async function startApp(settings: Settings, extras?: DynamicModule[]): Promise<RunningApp> {
  const adapter = createHttpAdapter((reply, error) => problems.send(reply, error));
  const app = await NestFactory.create<NestFastifyApplication>(
    AppModule.with(settings, extras),
    adapter,
    { logger: false, abortOnError: false, bodyParser: false },
  );
  const problems: ProblemFilter = app.get(ProblemFilter);
  app.useLogger(new JsonLogger(settings.LOG_LEVEL));
  app.useGlobalFilters(problems).useGlobalPipes(new RequestPipe());
  app.connectMicroservice(
    { strategy: new PubSubTransport(app.get(Redis)) },
    { inheritAppConfig: true },
  );
  await addHttpExtras(app, settings, problems);

  await app.init();
  await app.startAllMicroservices();
  const { HOST: host, PORT: port } = settings;
  try {
    await adapter.getInstance().listen({ host, port, backlog: ACCEPT_QUEUE });
  } catch (error) {
    await app.close();
    throw new StartupError(`Cannot listen on ${host}:${port} (HOST, PORT): ${reasonOf(error)}`);
  }
  const url = adapter.getInstance().listeningOrigin;
  new Logger('Seckill').log(`Listening on ${url} as ${settings.ROLE}`);
  return { url, stop: () => stop(app) };
}

async function addHttpExtras(
  app: NestFastifyApplication,
  { ROLE, CORS_ORIGINS }: Settings,
  problems: ProblemFilter,
): Promise<void> {
  const fastify = app.getHttpAdapter().getInstance();
  if (ROLE === 'worker') {
    fastify.addHook('onRequest', (request, reply, next) => {
      if (WORKER_ROUTES.test(request.url)) next();
      else problems.send(reply, notFound('route on a worker'));
    });
    return;
  }
  if (CORS_ORIGINS.length > 0) {
    await fastify.register(cors, {
      origin: CORS_ORIGINS.includes('*') ? '*' : CORS_ORIGINS,
      methods: ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'],
      exposedHeaders: ['retry-after'],
      maxAge: 7200,
    });
  }
  serveSwagger(app);
}

async function stop(app: NestFastifyApplication): Promise<void> {
  const server = app.getHttpServer();
  // Closing waits for every connection, and a kept-alive one would stay open after its reply.
  const closingIdle = setInterval(() => server.closeIdleConnections(), 100);
  const closingAll = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await app.close();
  clearInterval(closingIdle);
  clearTimeout(closingAll);
}
