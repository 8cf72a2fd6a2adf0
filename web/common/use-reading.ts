// Keeps something that is read from the API up to date, for as long as a view shows it.
import { useEffect, useRef, useState } from 'preact/hooks';
import { asApiError, jittered, type ApiError } from './api.js';

export interface Reading<T> {
  /** The last good value stays while later reads fail. */
  value?: T;
  error?: ApiError;
  reload: () => void;
  /** Shows a newer value, such as the reply to a change. A read that is under way is dropped. */
  set: (value: T) => void;
}

const RETRY_MS = 4000;

/**
 * Reads at once, and again after `restMs`, if that gives a time. A view that comes to show
 * something else takes a new `key`.
 */
export function useReading<T>(
  read: () => Promise<T>,
  restMs: (value: T) => number | undefined = () => undefined,
): Reading<T> {
  const [state, setState] = useState<{ value?: T; error?: ApiError }>({});
  const latest = useRef({ read, restMs });
  latest.current = { read, restMs };

  const [controls] = useState(() => {
    let turn = 0;
    let timer: number | undefined;
    const stop = (): number => {
      clearTimeout(timer);
      return ++turn;
    };
    const later = (ms: number | undefined): void => {
      // A hidden tab asks for nothing, and catches up when it is shown.
      if (ms) timer = window.setTimeout(() => document.hidden || reload(), jittered(ms));
    };
    const set = (value: T): void => {
      stop();
      setState({ value });
      later(latest.current.restMs(value));
    };
    const fail = (error: ApiError): void => {
      setState(({ value }) => ({ value, error }));
      if (error.isPassing) later(Math.max(RETRY_MS, error.retryAfterMs));
    };
    const reload = (): void => {
      const mine = stop();
      latest.current.read().then(
        (value) => mine === turn && set(value),
        (error: unknown) => mine === turn && fail(asApiError(error)),
      );
    };
    return { reload, set, stop };
  });

  useEffect(() => {
    const catchUp = (): void => void (document.hidden || controls.reload());
    controls.reload();
    document.addEventListener('visibilitychange', catchUp);
    return () => {
      controls.stop();
      document.removeEventListener('visibilitychange', catchUp);
    };
  }, [controls]);

  return { ...state, reload: controls.reload, set: controls.set };
}
