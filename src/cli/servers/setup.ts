// How set-up speaks to the person who is waiting for it.

/** Takes progress, one short line per step. */
export type Report = (line: string) => void;

/** A failure that the user can act on. The CLI prints it as a line, without a stack. */
export class SetupError extends Error {
  override readonly name = 'SetupError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
