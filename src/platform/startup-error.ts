/** A failure that the person at the terminal can mend. It is shown as one line, with no stack. */
export class StartupError extends Error {}

/** The reason that an error gives. A failed connection to several addresses has only a code. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.message || ((error as NodeJS.ErrnoException).code ?? error.name);
}
