// A list that starts with its first page, and grows a page at a time on request.
import { useRef } from 'preact/hooks';
import type { List } from './shapes.js';
import { useReading, type Reading } from './use-reading.js';

export interface GrowingList<T> extends Reading<List<T>> {
  /** Undefined at the end of the list. */
  showMore?: () => void;
}

const PAGE_SIZE = 50;

/** `readPage` gets the query for one page, such as "limit=50&cursor=7". */
export function useList<T>(
  readPage: (query: string) => Promise<List<T>>,
  restMs?: number,
): GrowingList<T> {
  const pageCount = useRef(1);
  const readAll = async (): Promise<List<T>> => {
    const list = await readPage(`limit=${PAGE_SIZE}`);
    for (let count = 1; count < pageCount.current && list.nextCursor; count++) {
      const page = await readPage(
        `limit=${PAGE_SIZE}&cursor=${encodeURIComponent(list.nextCursor)}`,
      );
      list.data.push(...page.data);
      list.nextCursor = page.nextCursor;
    }
    return list;
  };
  const reading = useReading(readAll, () => restMs);
  const showMore = (): void => {
    pageCount.current++;
    reading.reload();
  };
  return { ...reading, showMore: reading.value?.nextCursor ? showMore : undefined };
}
