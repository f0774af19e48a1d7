import type { FrameSize } from '../imaging/frame.js';
import { hasSize } from '../inspection/frame-checks/form.js';
import type { Recipe } from '../recipes/recipe.js';

/** A folder may hold pictures of many sizes. */
const MAX_SIZES = 16;

const textOf = ({ width, height }: FrameSize) => `${width}x${height}`;

/** The sizes of the frames that the source has lately given, and whether a recipe can judge any of them. */
export class CameraFit {
  private sizes: FrameSize[] = [];

  /** `configured` counts until the first frame comes. */
  constructor(private readonly configured: FrameSize | undefined) {}

  saw({ width, height }: FrameSize): void {
    if (!this.sizes.some((size) => size.width === width && size.height === height))
      this.sizes = [{ width, height }, ...this.sizes].slice(0, MAX_SIZES);
  }

  /** After an outage, another camera may be there. */
  forget(): void {
    this.sizes = [];
  }

  /** Why the recipe cannot judge this camera's frames, if it cannot. */
  misfit({ name, model }: Pick<Recipe, 'name' | 'model'>): string | undefined {
    const sizes = this.sizes.length === 0 && this.configured ? [this.configured] : this.sizes;
    if (sizes.length === 0 || sizes.some((size) => hasSize(size, model))) return undefined;
    const taught = model.frameSize ? textOf(model.frameSize) : 'other sizes';
    return `The recipe ${name} is for frames of ${taught}, and the camera gives ${textOf(sizes[0])}.`;
  }
}
