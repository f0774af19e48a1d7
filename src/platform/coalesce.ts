/** Runs `work` once at a time. All calls that come during a run share the next one, so nothing queues up. */
export function coalesce(work: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | undefined;
  let next: Promise<void> | undefined;
  function run(): Promise<void> {
    if (!running) return (running = work().finally(() => (running = undefined)));
    return (next ??= Promise.allSettled([running]).then(() => {
      next = undefined;
      return run();
    }));
  }
  return run;
}
