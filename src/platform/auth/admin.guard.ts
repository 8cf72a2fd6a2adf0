// Lets through the admin key, and the read-only key for GET.
import { createHash, timingSafeEqual } from 'node:crypto';
import {
  applyDecorators,
  Inject,
  Injectable,
  UseGuards,
  type CanActivate,
  type ExecutionContext,
} from '@nestjs/common';
import { ApiBearerAuth } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { SETTINGS, type Settings } from '../config/settings.js';
import { ApiProblems } from '../http/api-docs.js';
import { Problem } from '../problem.js';
import { bearerOf } from './bearer.js';

const WRONG_KEY = new Problem('unauthenticated', { detail: 'This is not an admin key' });
const READ_ONLY = new Problem('read_only');

@Injectable()
export class AdminGuard implements CanActivate {
  private readonly writers: Buffer[];
  private readonly readers: Buffer[];

  constructor(@Inject(SETTINGS) settings: Settings) {
    this.writers = settings.ADMIN_API_KEY.map(digestOf);
    this.readers = settings.ADMIN_READ_KEY.map(digestOf);
  }

  canActivate(context: ExecutionContext): boolean {
    const request = context.getArgByIndex<FastifyRequest>(0);
    const digest = digestOf(bearerOf(request));
    const matches = (key: Buffer): boolean => timingSafeEqual(key, digest);
    if (this.writers.some(matches)) return true;
    if (!this.readers.some(matches)) throw WRONG_KEY;
    if (request.method !== 'GET' && request.method !== 'HEAD') throw READ_ONLY;
    return true;
  }
}

export function ForAdmins(): ClassDecorator & MethodDecorator {
  return applyDecorators(
    UseGuards(AdminGuard),
    ApiBearerAuth('admin'),
    ApiProblems('unauthenticated', 'read_only'),
  );
}

/** Digests are equally long, so comparing them tells nothing about the key. */
function digestOf(key: string): Buffer {
  return createHash('sha256').update(key).digest();
}
