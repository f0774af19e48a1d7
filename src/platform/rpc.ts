import { createBirpc, type BirpcReturn } from 'birpc';

interface Port {
  on(event: 'message', listener: (message: unknown) => void): unknown;
}

/** Calls between threads or processes: serves `local`, and gives the other side's functions. */
export function connectRpc<Remote extends object>(
  port: Port,
  post: (message: object) => void,
  local: object = {},
): BirpcReturn<Remote, object> {
  return createBirpc<Remote, object>(local, {
    post,
    on: (listener) => void port.on('message', listener),
    // SQLite's errors are not native ones, and would lose their message on the way.
    serialize: (message: { e?: Error }) =>
      message.e ? { ...message, e: new Error(message.e.message) } : message,
    timeout: -1,
  });
}

/** The same, in a child process, which then ends with its parent. */
export function serveParent<Parent extends object>(local: object): BirpcReturn<Parent, object> {
  process.on('disconnect', () => process.exit());
  return connectRpc(
    process,
    (message) => process.send?.(message, undefined, undefined, () => undefined),
    local,
  );
}
