// Lists that come a page at a time.
import { invalidField } from '../problem.js';
import { Text, WholeInQuery } from './fields.js';

export class ListQuery {
  @Text(300, { optional: true, description: 'The `nextCursor` of the page before' })
  cursor?: string;

  @WholeInQuery(1, 1000, { default: 100 })
  limit: number = 100;
}

export interface List<T> {
  data: T[];
  nextCursor: string | null;
}

/** Makes a page from up to `limit + 1` rows: the extra one shows that there is more. */
export function pageOf<Row, View>(
  rows: Row[],
  { limit }: ListQuery,
  cursorOf: (row: Row) => string | number,
  viewOf: (row: Row) => View,
): List<View> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    data: rows.slice(0, limit).map(viewOf),
    nextCursor: last === undefined ? null : String(cursorOf(last)),
  };
}

export function cursorMatching({ cursor }: ListQuery, form: RegExp): string | undefined {
  if (cursor === undefined || form.test(cursor)) return cursor;
  throw invalidField('cursor', 'must be the nextCursor of an earlier page');
}

/** The cursor of a list that runs from the highest row number down. */
export function numberBelow(query: ListQuery): number {
  return Number(cursorMatching(query, /^\d{1,15}$/) ?? Number.MAX_SAFE_INTEGER);
}
