// The server's time. The device's own clock is never read, since it may be wrong by any amount.
import { useEffect, useState } from 'preact/hooks';

let offsetMs = -Infinity;

/**
 * A reply's time is old by its journey, and by up to a second in a CDN. So the one that puts the
 * clock furthest ahead is the best, and the page is never early.
 */
export function noteServerTime(serverTime: string): void {
  offsetMs = Math.max(offsetMs, Date.parse(serverTime) - performance.now());
}

export function serverNow(): number {
  return performance.now() + offsetMs;
}

/** Renders the view again each time a whole number of seconds is left until `moment`. */
export function useServerNow(moment: string | undefined): number {
  const [, setTicks] = useState(0);
  const now = serverNow();
  useEffect(() => {
    // Counted from the render's time, so that a moment that has just passed is not missed.
    const leftMs = moment ? Date.parse(moment) - now : 0;
    if (leftMs <= 0) return undefined;
    const dueAt = now + (leftMs % 1000 || 1000);
    const timer = setTimeout(() => setTicks((ticks) => ticks + 1), Math.ceil(dueAt - serverNow()));
    return () => clearTimeout(timer);
  });
  return now;
}
