// A value that lasts as long as the tab, through reloads, and that views can follow.
import { useLayoutEffect, useState } from 'preact/hooks';

export class Stored<T> {
  private current: T | undefined;
  private readonly listeners = new Set<(value: T | undefined) => void>();

  constructor(private readonly key: string) {
    try {
      this.current = (JSON.parse(sessionStorage.getItem(key) ?? 'null') as T | null) ?? undefined;
    } catch {
      // Storage is turned off in this browser.
    }
  }

  get value(): T | undefined {
    return this.current;
  }

  set(value: T | undefined): void {
    this.current = value;
    try {
      if (value === undefined) sessionStorage.removeItem(this.key);
      else sessionStorage.setItem(this.key, JSON.stringify(value));
    } catch {
      // The value then lasts until a reload.
    }
    for (const listener of this.listeners) listener(value);
  }

  follow(listener: (value: T | undefined) => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}

export function useStored<T>(stored: Stored<T>): T | undefined {
  const [value, setValue] = useState(stored.value);
  useLayoutEffect(() => stored.follow(setValue), [stored]);
  return value;
}
