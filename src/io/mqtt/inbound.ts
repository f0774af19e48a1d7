import { z } from 'zod';
import type { Trigger, Request } from '../../contract/ports.js';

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

function toRequest(kind: string, { recipe, lot }: z.output<typeof requestSchema>): Request | string {
  if (kind === 'recipe') return recipe ? { kind, recipe } : 'Name the recipe, as in {"recipe": "oak"}.';
  if (kind === 'lot' && lot === undefined)
    return 'Name the lot, as in {"lot": "L42"}, or end it with {"lot": null}.';
  if (kind === 'lot') return { kind, lot: lot || null };
  if (kind === 'pause' || kind === 'resume' || kind === 'status') return { kind };
  return 'Unknown request. There are: recipe, lot, pause, resume, status.';
}

export function parseRequest(name: string, payload: Buffer) {
  let transaction: string | number | null = null;
  try {
    const content = decode(payload, name);
    transaction = transactionSchema.safeParse(content).data?.transaction ?? null;
    const fields = requestSchema.parse(content);
    const request = toRequest(name, fields);
    // The broker does not tell who published, so `by` is only what the sender says of itself.
    const actor = { by: fields.by ? `mqtt:${fields.by}` : 'mqtt', why: fields.why ?? null };
    return typeof request === 'string' ? { transaction, problem: request } : { transaction, request, actor };
  } catch (error) {
    return { transaction, problem: explain(error) };
  }
}
