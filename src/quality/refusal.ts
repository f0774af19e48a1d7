/** An error that the server answers with this HTTP status and message. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly statusCode = 409,
  ) {
    super(message);
  }
}
