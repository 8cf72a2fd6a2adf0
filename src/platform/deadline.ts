/** How long a server may stay silent. Under 2 s, so that a client hears 503 within that time. */
export const SERVER_TIMEOUT_MS = 1500;

const GRACE_MS = 50;

/** Gives up on `work` after a time. The work itself may still happen. */
export function withDeadline<T>(work: Promise<T>, timeoutMs = SERVER_TIMEOUT_MS): Promise<T> {
  return new Promise((resolve, reject) => {
    let timer = setTimeout(() => {
      // If this process was the one that stalled, the answer is already waiting to be read.
      timer = setTimeout(() => reject(new Error(`no answer within ${timeoutMs} ms`)), GRACE_MS);
    }, timeoutMs - GRACE_MS);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
