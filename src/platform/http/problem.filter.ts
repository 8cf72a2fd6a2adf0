// Answers every refusal and error as an RFC 9457 problem.
import { Catch, HttpException, Injectable } from '@nestjs/common';
import type { ArgumentsHost, ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Faults } from '../ops/faults.js';
import { Metrics } from '../ops/metrics.js';
import { notFound, Problem } from '../problem.js';
import { MAX_BODY_BYTES } from './http-server.js';

export const PROBLEM_TYPE = 'application/problem+json; charset=utf-8';

const INTERNAL = new Problem('internal');
const TOO_LARGE = new Problem('too_large', { detail: `A body may have ${MAX_BODY_BYTES} bytes` });

@Catch()
@Injectable()
export class ProblemFilter implements ExceptionFilter {
  constructor(
    private readonly faults: Faults,
    private readonly metrics: Metrics,
  ) {}

  catch(error: unknown, host: ArgumentsHost): void {
    if (host.getType() === 'http') this.send(host.getArgByIndex<FastifyReply>(1), error);
    else this.faults.report(error);
  }

  send(reply: FastifyReply, error: unknown): void {
    const problem = error instanceof Problem ? error : this.translate(error);
    this.metrics.outcomes.add(problem.code);
    // Cutting the connection is the only way left to say that a download is not whole.
    if (reply.raw.headersSent) return void reply.raw.destroy();
    if (problem.status === 429 || problem.status === 503) reply.header('retry-after', '1');
    if (problem.status === 401) reply.header('www-authenticate', 'Bearer');
    reply.code(problem.status).header('content-type', PROBLEM_TYPE).send(problem.body);
  }

  private translate(error: unknown): Problem {
    const { statusCode = 500, message } = error as { statusCode?: number; message?: string };
    const status = error instanceof HttpException ? error.getStatus() : statusCode;
    if (status === 404) return notFound('route');
    if (status === 413) return TOO_LARGE;
    if (status < 500) return new Problem('invalid_request', { detail: message });
    this.faults.report(error);
    return INTERNAL;
  }
}
