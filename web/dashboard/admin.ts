// The admin key, and calls made with it.
import { asApiError, call } from '../common/api.js';
import { Stored } from '../common/stored.js';

export const adminKey = new Stored<string>('seckill.admin-key');

/** The path is taken to be under /v1/admin. */
export async function callAsAdmin<T>(route: string, body?: object): Promise<T> {
  const token = adminKey.value;
  try {
    return await call<T>(route.replace(' ', ' /v1/admin'), { token, body });
  } catch (error) {
    // The key was rotated out.
    if (asApiError(error).status === 401 && adminKey.value === token) adminKey.set(undefined);
    throw error;
  }
}

export function activityPath(saleId: string): string {
  return `/activities/${encodeURIComponent(saleId)}`;
}
