import type { StateMessage } from '../io/mqtt/topics.js';
import type { Recipe } from '../recipes/recipe.js';

/** Who makes a change, and why. All of it goes into the audit log. */
export interface Signature {
  by: string;
  why: string;
  /** The change, in a sentence. */
  what?: string;
}

/** What the console may see and do of the running station. */
export interface Plant {
  state(): StateMessage;
  recipe(): Recipe | undefined;
  /** The name that was last asked for, also while it loads or if it failed. */
  wantedRecipe(): string | null;
  isBrokerConnected(): boolean;
  /** False when the inspection has given no sign of life for some seconds. */
  isAlive(): boolean;
  changeRecipe(name: string, signature: Signature): Promise<void>;
  /** Nothing passes while this is on. */
  setTeaching(teaching: boolean, signature: Signature): void;
  /** Resolves when the last passes, and all else so far, are in the audit log. */
  keepRecent(): Promise<void>;
  recordEvent(kind: string, details: Record<string, unknown>): void;
}
