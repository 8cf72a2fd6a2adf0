// Sends requests at a fixed rate, whether or not the earlier ones have been answered.
import { setTimeout as sleep } from 'node:timers/promises';
import { withConnections, type Connection } from './connection.js';
import { CONNECTIONS } from './wrk.js';

export interface Timing {
  /** When the request was due, by `Date.now()`. Waiting for a free connection counts. */
  dueAt: number;
  replyMs: number;
}

export function sendSteadily(
  url: string,
  requests: string[],
  perSecond: number,
): Promise<Timing[]> {
  return withConnections(url, CONNECTIONS, async (idle) => {
    const timings: Timing[] = [];
    const free = [...idle];
    const [startedAt, epoch] = [performance.now(), Date.now()];
    let failure: Error | undefined;
    const send = async (connection: Connection, index: number): Promise<void> => {
      const dueMs = (index * 1000) / perSecond;
      const { status, body } = await connection.send(requests[index] ?? '');
      if (status >= 300) throw new Error(`A request was refused: ${body}`);
      timings[index] = { dueAt: epoch + dueMs, replyMs: performance.now() - startedAt - dueMs };
      free.push(connection);
    };
    for (let next = 0; next < requests.length || free.length < idle.length; await sleep(1)) {
      if (failure) throw failure;
      const due = Math.min(requests.length, ((performance.now() - startedAt) * perSecond) / 1000);
      while (next < due && free.length > 0) {
        send(free.pop() as Connection, next++).catch((error: Error) => (failure = error));
      }
    }
    return timings;
  });
}
