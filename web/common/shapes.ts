// What the API answers, as far as the pages use it.
export type ItemState = 'available' | 'all_held' | 'sold_out';
export type SaleState =
  'draft' | 'upcoming' | 'open' | 'paused' | 'all_held' | 'sold_out' | 'ended';
export type OrderStatus =
  | 'pending'
  | 'waiting'
  | 'reserved'
  | 'submitted'
  | 'paid'
  | 'refunded'
  | 'expired'
  | 'cancelled'
  | 'rejected';

export interface List<T> {
  data: T[];
  nextCursor: string | null;
}

export interface Currency {
  currency: string;
  currencyDigits: number;
}

export interface Item {
  sku: string;
  name: string;
  imageUrl?: string;
  listPrice: number;
  salePrice: number;
  perBuyerLimit: number | null;
  total: number;
  available: number;
  waiting: number;
  state: ItemState;
}

export interface Sale extends Currency {
  id: string;
  name: string;
  description?: string;
  startsAt: string;
  endsAt: string;
  perBuyerLimit: number | null;
  waitlist: boolean;
  draw?: { at: string; seedHash?: string; seed?: string };
  state: SaleState;
  items: Item[];
  serverTime: string;
}

export interface AdminItem extends Item {
  held: number;
  sold: number;
}

export interface AdminSale extends Sale {
  items: AdminItem[];
  requiredClaims?: Record<string, unknown>;
  rehearsal: boolean;
}

export type Address = Partial<
  Record<
    | 'name'
    | 'phone'
    | 'country'
    | 'region'
    | 'city'
    | 'district'
    | 'line1'
    | 'line2'
    | 'postalCode',
    string | null
  >
>;

export interface Order {
  id: string;
  activityId: string;
  sku: string;
  itemName: string;
  quantity: number;
  amount: number;
  currency: string;
  status: OrderStatus;
  reason?: string;
  address?: Address;
  paymentMethod?: string;
  expiresAt?: string;
  createdAt: string;
  place?: number;
  ticket?: string;
}

export interface Payment extends Currency {
  paymentId: string;
  orderId: string;
  amount: number;
  status: 'applied' | 'refund_due' | 'refunded';
  reason?: string;
  createdAt: string;
}

export interface Problem {
  code: string;
  title?: string;
  detail?: string;
  mayReturn?: boolean;
  errors?: { field: string; message: string }[];
}
