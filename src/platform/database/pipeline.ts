// Sends statements that are issued together in one round trip. In a busy process each round trip
// waits for a turn of the event loop, and a transaction waits with its lock held.
import mysql from 'mysql2';
import type { EntityManager } from 'typeorm';

/** What is needed to run plain SQL. */
export interface Statements {
  query<Result = unknown>(text: string, values?: unknown[]): Promise<Result>;
}

/** MySQL runs them in order and stops at the first that fails; then all of them fail. */
export function pipelined(sql: EntityManager): Statements {
  let texts: string[] = [];
  let results: Promise<unknown[]>;
  const send = async (): Promise<unknown[]> => {
    const batch = texts;
    texts = [];
    const answer = await sql.query<unknown[]>(batch.join(';'));
    return batch.length === 1 ? [answer] : answer;
  };
  return {
    async query<Result>(text: string, values?: unknown[]): Promise<Result> {
      const index = texts.push(mysql.format(text, values as string[], true, 'Z')) - 1;
      if (index === 0) results = Promise.resolve().then(send);
      return (await results)[index] as Result;
    },
  };
}
