/** CLOCK_MONOTONIC: the same in every thread, and the clock on which V4L2 stamps its buffers. */
export function monotonicMs(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}
