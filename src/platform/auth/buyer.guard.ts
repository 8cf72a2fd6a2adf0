// Finds out which buyer sent a request, and holds each buyer to the rate limit.
import type { IncomingMessage } from 'node:http';
import {
  applyDecorators,
  createParamDecorator,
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
import { BuyerTokens, type Buyer } from './buyer-tokens.js';

declare module 'fastify' {
  interface FastifyRequest {
    buyer: Buyer;
  }
}

const RATE_LIMITED = new Problem('rate_limited');

@Injectable()
export class BuyerGuard implements CanActivate {
  /** Emptied each second, so it holds no more buyers than one second can bring. */
  private requestCounts = new Map<string, number>();
  private second = 0;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly tokens: BuyerTokens,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = context.getArgByIndex<FastifyRequest>(0);
    request.buyer = await this.identify(request.raw);
    return true;
  }

  /** `willReturn` says that the same token is about to come again. */
  identify(request: IncomingMessage, willReturn = false): Buyer | Promise<Buyer> {
    const buyer = this.tokens.verify(bearerOf(request), willReturn);
    return buyer instanceof Promise ? buyer.then((each) => this.admit(each)) : this.admit(buyer);
  }

  private admit(buyer: Buyer): Buyer {
    const second = Math.floor(Date.now() / 1000);
    if (second !== this.second) {
      this.second = second;
      this.requestCounts = new Map();
    }
    const count = this.requestCounts.get(buyer.id) ?? 0;
    if (count >= this.settings.BUYER_RATE_LIMIT) throw RATE_LIMITED;
    this.requestCounts.set(buyer.id, count + 1);
    return buyer;
  }
}

/** `first` are guards that run before the token is looked at. */
export function ForBuyers(
  ...first: Parameters<typeof UseGuards>
): ClassDecorator & MethodDecorator {
  return applyDecorators(
    UseGuards(...first, BuyerGuard),
    ApiBearerAuth('buyer'),
    ApiProblems('unauthenticated', 'rate_limited'),
  );
}

export const CurrentBuyer = createParamDecorator(
  (_: unknown, context: ExecutionContext): Buyer => context.getArgByIndex<FastifyRequest>(0).buyer,
);
