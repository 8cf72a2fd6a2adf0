// Stops the crowd from memory, before any token is verified, while a sale takes no orders.
import { Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { StateFlag } from './state-flag.js';
import { StateFlags } from './state-flags.js';

@Injectable()
export class StateGuard implements CanActivate {
  constructor(private readonly flags: StateFlags) {}

  canActivate(context: ExecutionContext): boolean | Promise<boolean> {
    const { id } = context.getArgByIndex<FastifyRequest<{ Params: { id: string } }>>(0).params;
    const flag = this.flags.inMemory(id);
    return flag ? this.admit(flag) : this.flags.get(id).then((read) => this.admit(read));
  }

  private admit(flag: StateFlag): true {
    const refusal = this.flags.refusalOf(flag);
    if (refusal) throw refusal;
    return true;
  }
}
