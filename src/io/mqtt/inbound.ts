import { z } from 'zod';

const MAX_MESSAGE_BYTES = 4096;
const MAX_TEXT_LENGTH = 256;
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** A PLC may send an id as a number. One that JSON would round is refused, for it would name another part. */
const textOrInteger = z.union([z.string().max(MAX_TEXT_LENGTH), z.int()], {
  error: `expected up to ${MAX_TEXT_LENGTH} characters, or a whole number below 2^53`,
});
const text = textOrInteger
  .transform(String)
  .refine((value) => !/[\p{Cc}\p{Cs}]/u.test(value), 'expected no control characters');

const triggerSchema = z.object({ part_id: text.nullish() });
const transactionSchema = z.object({ transaction: textOrInteger });
const requestSchema = z.object({
  transaction: textOrInteger.nullish(),
  by: text.nullish(),
  why: text.nullish(),
  recipe: text.optional(),
  lot: text.nullish(),
});

export type Trigger = { partId: string | undefined } | { problem: string };
export type RequestFields = z.output<typeof requestSchema>;
export type Request = { transaction: string | number | null } & (
  { fields: RequestFields } | { problem: string }
);

/** A payload is a JSON object, or the bare value of `bareKey`, or empty. */
function decode(payload: Buffer, bareKey: string): unknown {
  if (payload.length > MAX_MESSAGE_BYTES) throw new Error(`it is longer than ${MAX_MESSAGE_BYTES} bytes`);
  // A PLC pads its strings with zeros.
  const content = utf8.decode(payload.subarray(0, payload.findLastIndex((byte) => byte !== 0) + 1)).trim();
  if (content === '') return {};
  const value: unknown = /^[{["]/.test(content) ? JSON.parse(content) : content;
  return typeof value === 'string' ? { [bareKey]: value } : value;
}

function explain(error: unknown): string {
  const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
  const cause = issue ? [...issue.path, issue.message].join(': ') : (error as Error).message;
  return `The message is unreadable: ${cause}`;
}

export function parseTrigger(payload: Buffer): Trigger {
  try {
    return { partId: triggerSchema.parse(decode(payload, 'part_id')).part_id || undefined };
  } catch (error) {
    return { problem: explain(error) };
  }
}

export function parseRequest(name: string, payload: Buffer): Request {
  let transaction: Request['transaction'] = null;
  try {
    const content = decode(payload, name);
    transaction = transactionSchema.safeParse(content).data?.transaction ?? null;
    return { transaction, fields: requestSchema.parse(content) };
  } catch (error) {
    return { transaction, problem: explain(error) };
  }
}
