// Asks for the admin key, and keeps it only once the server has accepted it.
import type { VNode } from 'preact';
import { ApiError, call } from '../common/api.js';
import { onFields } from '../common/parts.js';
import { useAction } from '../common/use-action.js';
import { adminKey } from './admin.js';
import { Failure } from './parts.js';

export function KeyForm(): VNode {
  const { isBusy, error, run } = useAction();
  return (
    <form
      class="card stack key-form"
      onSubmit={onFields(({ key = '' }) => run(() => tryKey(key.trim())))}
    >
      <h1>Dashboard</h1>
      <label for="key">Admin key</label>
      <input
        id="key"
        name="key"
        type="password"
        autocomplete="current-password"
        required
        autofocus
      />
      <p class="soft">
        <code>ADMIN_API_KEY</code>, or <code>ADMIN_READ_KEY</code> to look without changing
        anything. It is kept until this tab is closed.
      </p>
      <Failure error={error} />
      <button class="primary" aria-disabled={isBusy}>
        Open the dashboard
      </button>
    </form>
  );
}

async function tryKey(token: string): Promise<void> {
  // The browser would refuse to send it, which would look like a network failure.
  if (/[^ -\xff]/.test(token))
    throw new ApiError(401, { code: 'unauthenticated', title: 'This is not an admin key' });
  // This route answers even while the servers are down, which is when the dashboard is needed.
  await call('GET /v1/admin/status', { token });
  adminKey.set(token);
}
