// The events that a shop can ask for.
import { ACTIVITY_STATES } from '../../activity/index.js';
import { RECORDED_STATUSES } from '../../order/index.js';

export const EVENT_FILTERS = [
  ...RECORDED_STATUSES.map((status) => `order.${status}`),
  'payment.refund_due',
  ...ACTIVITY_STATES.filter((state) => state !== 'draft').map((state) => `activity.${state}`),
  ...['order.*', 'payment.*', 'activity.*'],
];

export function isWanted(type: string, filters: readonly string[] | null): boolean {
  const matches = (filter: string): boolean =>
    filter.endsWith('*') ? type.startsWith(filter.slice(0, -1)) : type === filter;
  return filters?.some(matches) ?? true;
}
