// Small pieces that both pages are made of.
import type { ComponentChildren, VNode } from 'preact';

export interface Children {
  children: ComponentChildren;
}

export function Logo(): VNode {
  return (
    <svg class="logo" viewBox="0 0 24 24" aria-hidden="true">
      <path d="M13.5 4 7 13.5h4.2L10.5 20 17 10.5h-4.2z" />
    </svg>
  );
}

/** `state` is a sale's state or an order's status, and picks the colour. */
export function Badge({ state, children }: Children & { state: string }): VNode {
  return (
    <span class="badge" data-state={state}>
      {children}
    </span>
  );
}

export function Alert({ children }: Children): VNode {
  return (
    <p class="alert" role="alert">
      {children}
    </p>
  );
}

export function Busy({ children }: Children): VNode {
  return (
    <p class="busy" role="status">
      {children}
    </p>
  );
}

export function Fact({ name, children }: Children & { name: string }): VNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** Handles a form in the page, and hands over its fields. */
export function onFields(handle: (fields: Record<string, string>) => void): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    const data = new FormData(event.currentTarget as HTMLFormElement);
    handle(Object.fromEntries(data) as Record<string, string>);
  };
}
