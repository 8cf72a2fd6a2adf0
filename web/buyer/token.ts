// The buyer's token, which the shop hands over in the URL fragment.
import { ApiError, call } from '../common/api.js';
import { readFragment } from '../common/fragment.js';
import { Stored } from '../common/stored.js';

export const buyerToken = new Stored<string>('seckill.token');

/** Takes it out of the address bar, where it would be copied along with the link. */
export function takeTokenFromUrl(): void {
  const fragment = readFragment();
  const token = fragment.get('token');
  if (token === null) return;
  fragment.delete('token');
  const rest = fragment.toString();
  history.replaceState(null, '', location.pathname + location.search + (rest && `#${rest}`));
  buyerToken.set(token || undefined);
}

export async function callAsBuyer<T>(route: string, body?: object): Promise<T> {
  const token = buyerToken.value;
  if (!token) throw new ApiError(401, { code: 'unauthenticated' });
  return call<T>(route, { token, body });
}
