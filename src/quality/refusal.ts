/** A request that cannot be met in the present state, or while there is so much to do. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly kind: 'conflict' | 'busy' = 'conflict',
  ) {
    super(message);
  }
}
