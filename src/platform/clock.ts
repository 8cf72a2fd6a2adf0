import { Injectable } from '@nestjs/common';

/** MySQL's time, kept locally, so that an instance with a wrong clock behaves like the others. */
@Injectable()
export class Clock {
  private offsetMs = 0;

  now(): number {
    return Date.now() + this.offsetMs;
  }

  /** Takes a reading that MySQL made between two local times, and moves no further than it must. */
  align(serverTime: number, askedAt: number, answeredAt: number): void {
    const least = serverTime - answeredAt;
    const most = serverTime - askedAt;
    this.offsetMs = Math.min(Math.max(this.offsetMs, least), most);
  }
}
