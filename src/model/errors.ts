/** A failure that the user can fix. Its message names the cause and the fix, and is shown without a stack. */
export class UserError extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
