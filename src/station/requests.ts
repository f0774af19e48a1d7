import type { Request, RequestFields } from '../io/mqtt/inbound.js';
import type { ResponseMessage } from '../io/mqtt/topics.js';
import type { Controls } from './controls.js';

/** Requests wait only for the disk. Beyond this many, the next is refused. */
const MAX_PENDING = 256;

export type Answer = Pick<ResponseMessage, 'transaction' | 'ok' | 'error'>;

/** Carries out requests from the line. Each sets a value, so one that is delivered twice does no harm. */
export class Requests {
  private pending = 0;

  constructor(private readonly controls: Controls) {}

  async answer(name: string, request: Request): Promise<Answer> {
    const { transaction } = request;
    if ('problem' in request) return { transaction, ok: false, error: request.problem };
    if (this.pending >= MAX_PENDING)
      return { transaction, ok: false, error: 'Too many requests are under way.' };
    try {
      const action = this.carryOut(name, request.fields);
      if (action) {
        this.pending++;
        await action.finally(() => this.pending--);
      }
      return { transaction, ok: true, error: null };
    } catch (error) {
      return { transaction, ok: false, error: (error as Error).message };
    }
  }

  private carryOut(name: string, { recipe, lot, by, why }: RequestFields): Promise<void> | undefined {
    // The broker does not tell who published, so `by` is only what the sender says of itself.
    const origin = { by: by ? `mqtt:${by}` : 'mqtt', why: why ?? null };
    switch (name) {
      case 'recipe':
        if (!recipe) throw new Error('Name the recipe, as in {"recipe": "oak"}.');
        return this.controls.changeRecipe(recipe, origin);
      case 'lot':
        if (lot === undefined)
          throw new Error('Name the lot, as in {"lot": "L42"}, or end it with {"lot": null}.');
        return this.controls.setLot(lot || null, origin);
      case 'pause':
      case 'resume':
        return this.controls.setPaused(name === 'pause', origin);
      case 'status':
        return undefined;
      default:
        throw new Error('Unknown request. There are: recipe, lot, pause, resume, status.');
    }
  }
}
