// Hears the flags that instances publish after their commits.
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { RESUBSCRIBED } from '../platform/index.js';
import { FLAG_CHANNEL, StateFlags, type FlagMessage } from './state-flags.js';

@Controller()
export class FlagListener {
  constructor(private readonly flags: StateFlags) {}

  @EventPattern(FLAG_CHANNEL)
  async onFlag(message: string): Promise<void> {
    await this.flags.hear(JSON.parse(message) as FlagMessage);
  }

  @EventPattern<string>(RESUBSCRIBED)
  onResubscribed(): void {
    this.flags.rereadSoon();
  }
}
