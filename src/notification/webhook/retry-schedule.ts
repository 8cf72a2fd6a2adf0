// When a delivery that failed is tried again.
export const RETRY_FOR_MS = 3 * 24 * 3600_000;

const FIRST_DELAY_MS = 5000;
const GROWTH = 3;
const MAX_DELAY_MS = 6 * 3600_000;
const JITTER = 0.2;

/** About 5 s, 15 s, 45 s and so on, up to 6 hours. `random` is from 0 to 1. */
export function retryDelayMs(failures: number, random = Math.random()): number {
  const delay = Math.min(FIRST_DELAY_MS * GROWTH ** (failures - 1), MAX_DELAY_MS);
  return Math.round(delay * (1 + JITTER * (2 * random - 1)));
}
