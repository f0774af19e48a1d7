import type { KeyedRow } from '../audit/records.js';
import type { CameraSetup } from '../contract/camera.js';
import type { Actor, EventListener } from '../contract/events.js';
import type { Recipe } from '../recipes/recipe.js';

/** What teaching, qualification and changes of recipe need of a station. */
export interface ManagedStation {
  recipe(): Recipe | undefined;
  /** Why a recipe cannot judge the camera's frames, if it cannot. */
  misfit(recipe: Recipe): string | undefined;
  cameraSetup(): CameraSetup | undefined;
  /** While the line last ran. */
  partsPerHour(): number;
  /** Calls `store` when no other change of recipe is under way, and then activates the recipe of that name. */
  activateVersion(name: string, store: () => Promise<Actor>): Promise<void>;
  /** Nothing passes while this is on. */
  setTeaching(teaching: boolean, actor: Actor): void;
  /** The same, while known samples are shown. */
  setSampling(sampling: boolean, actor: Actor): void;
  setCheckFailed(hasFailed: boolean): Promise<void>;
  /** Whether either is on. */
  isBusy(): boolean;
  recordRow(row: KeyedRow): Promise<void>;
  /** Resolves when the last passes, and all else so far, are in the audit log. */
  keepRecent(): Promise<void>;
  recordEvent: EventListener;
}
