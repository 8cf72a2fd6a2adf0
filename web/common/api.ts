// Calls the API. Every failure, a lost reply included, is thrown as an ApiError.
import type { Problem } from './shapes.js';

export interface Sending {
  token?: string;
  body?: object;
  signal?: AbortSignal;
}

/** Longer than any `?wait` that the pages ask for. */
const TIMEOUT_MS = 20_000;
const NO_REPLY: Problem = { code: 'no_reply', title: 'The server cannot be reached' };

export class ApiError extends Error {
  constructor(
    /** 0 when no reply came. */
    readonly status: number,
    readonly problem: Problem,
    readonly retryAfterMs = 0,
  ) {
    super(problem.detail ?? problem.title ?? problem.code);
  }

  /** The request may or may not have counted, and the same one should be sent again. */
  get isPassing(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export function asApiError(error: unknown): ApiError {
  return error instanceof ApiError ? error : new ApiError(0, NO_REPLY);
}

/** `route` is a method and a path, such as "GET /v1/activities". */
export async function send(route: string, { token, body, signal }: Sending): Promise<Response> {
  const [method, path = ''] = route.split(' ');
  const response = await fetch(path, {
    method,
    signal,
    body: body && JSON.stringify(body),
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { 'content-type': 'application/json' }),
    },
  });
  if (response.ok) return response;
  // A proxy's error page is not a problem document.
  const problem = (await response.json().catch(() => NO_REPLY)) as Problem;
  const retryAfterMs = Number(response.headers.get('retry-after')) * 1000 || 0;
  throw new ApiError(response.status, problem, retryAfterMs);
}

export async function call<T>(route: string, sending: Omit<Sending, 'signal'> = {}): Promise<T> {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), TIMEOUT_MS);
  try {
    return (await (await send(route, { ...sending, signal: timeout.signal })).json()) as T;
  } catch (error) {
    throw asApiError(error);
  } finally {
    clearTimeout(timer);
  }
}

export function salePath(saleId: string): string {
  return `/v1/activities/${encodeURIComponent(saleId)}`;
}

/** Between one and one and a half times as long, so that a crowd does not come back as one. */
export function jittered(ms: number): number {
  return ms * (1 + Math.random() / 2);
}
