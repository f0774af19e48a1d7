/** The code of a failed file or database operation, such as ENOENT or SQLITE_BUSY. */
export function errorCode(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? '';
}

/** For `catch`: says what failed, and then why. */
export function failAs(what: string): (cause: unknown) => never {
  return (cause) => {
    throw new Error(`${what}: ${(cause as Error).message}`, { cause });
  };
}

/** For `catch`, where one failure must not end the work on the rest. */
export const asValue = (error: unknown) => error as Error;

/** For `catch`: a missing file gives nothing, and any other error stands. */
export function unlessMissing(error: unknown): undefined {
  if (errorCode(error) !== 'ENOENT') throw error;
}
