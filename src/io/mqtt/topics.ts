export type TopicName =
  'verdict' | 'reject' | 'state' | 'heartbeat' | 'trigger' | `request/${string}` | `response/${string}`;

export function topic(station: string, name: TopicName): string {
  return `flawline/${station}/${name}`;
}

export interface StateMessage {
  station: string;
  boot_id: number;
  state: 'starting' | 'ready' | 'idle' | 'teaching' | 'fault' | 'offline';
  reason: string | null;
  detail: string | null;
  warnings: string[];
  recipe: string;
  /** Empty while there is no usable recipe. */
  recipe_hash: string;
  lot: string | null;
  paused: boolean;
}

/** The answer to a request, with the state that it left. */
export interface ResponseMessage extends StateMessage {
  transaction: string | number | null;
  ok: boolean;
  error: string | null;
}

export interface HeartbeatMessage {
  station: string;
  boot_id: number;
  counter: number;
}
