/* Where a COCO annotation lies in its image: by its mask or polygons, or else by its box. */
import { coverOf, fillPolygon, type Place, type Point } from '../cover.js';
import { boxAround, grownBox, type Box, type FrameSize } from '../frame.js';
import type { Annotation, RunLengths } from './coco.js';

/** Rounding takes a box so far over the edge. Any more shows other units, or corners in place of a size. */
const OVERHANG_PX = 2;

/**
 * COCO's short form has five bits in each character from "0" on, lowest first, and a sixth that says that more
 * follow. The numbers have a sign, since from the fourth on each is the difference to the one two before it.
 */
function unpack(text: string): number[] {
  const counts: number[] = [];
  let [value, scale] = [0, 1];
  for (const character of text) {
    const code = character.charCodeAt(0) - 48;
    if (code < 0 || code > 63) throw new Error('has a mask whose counts are damaged');
    value += (code % 32) * scale;
    scale *= 32;
    if (code >= 32) continue;
    counts.push((code >= 16 ? value - scale : value) + (counts.length > 2 ? counts[counts.length - 2] : 0));
    [value, scale] = [0, 1];
  }
  return counts;
}

/** The runs go down the columns, and are sound and defective in turn. */
function fillRuns({ size: [height, width], counts }: RunLengths, image: FrameSize): Box[] {
  if (width !== image.width || height !== image.height)
    throw new Error(`has a mask of ${width}x${height}, and the image is ${image.width}x${image.height}`);
  const runs = typeof counts === 'string' ? unpack(counts) : counts;
  const total = runs.reduce((sum, run) => sum + run, 0);
  if (total !== width * height || runs.some((run) => run < 0 || !Number.isInteger(run)))
    throw new Error(`has a mask whose counts do not make up its ${width}x${height} pixels`);
  const pieces: Box[] = [];
  let at = 0;
  for (const [index, run] of runs.entries()) {
    const end = at + run;
    while (index % 2 === 1 && at < end) {
      const y = at % height;
      const length = Math.min(end - at, height - y);
      pieces.push({ x: Math.floor(at / height), y, width: 1, height: length });
      at += length;
    }
    at = end;
  }
  return pieces;
}

const pointsOf = (flat: number[]) =>
  Array.from({ length: flat.length / 2 }, (_, index): Point => [flat[2 * index], flat[2 * index + 1]]);

function cornersOf([x, y, width, height]: number[], degrees: number): Point[] {
  const [cos, sin] = [Math.cos, Math.sin].map((of) => of((degrees * Math.PI) / 180));
  return pointsOf([-width, -height, width, -height, width, height, -width, height]).map(([dx, dy]) => [
    x + (width + dx * cos - dy * sin) / 2,
    y + (height + dx * sin + dy * cos) / 2,
  ]);
}

/** The whole pixels around the points, and at least one, as far as they are in the image. */
function boxIn(image: FrameSize, points: Point[], overhangPx: number): Box {
  const drawn = points.map(([x, y]) => ({ x, y, width: 0, height: 0 })).reduce(boxAround);
  const [right, bottom] = [drawn.x + drawn.width, drawn.y + drawn.height];
  const text = [drawn.x, drawn.y, drawn.width, drawn.height].map((px) => Number(px.toFixed(2))).join(', ');
  if (Math.max(right, bottom) <= 1 && drawn.width < 1 && drawn.height < 1 && right > 0)
    throw new Error(`is at [${text}], which seem to be fractions of the image; COCO counts pixels`);
  const [x, y] = [Math.round(drawn.x), Math.round(drawn.y)];
  const [width, height] = [Math.round(right) - x, Math.round(bottom) - y].map((px) => Math.max(px, 1));
  const box = grownBox({ x, y, width, height }, 0, image);
  const overhang = Math.max(-drawn.x, -drawn.y, right - image.width, bottom - image.height);
  if (box.width <= 0 || box.height <= 0 || overhang > overhangPx)
    throw new Error(`has the box [${text}], which goes outside the image of ${image.width}x${image.height}`);
  return box;
}

/** An error's message goes on from the annotation's title. */
export function placeOf({ segmentation, bbox, attributes }: Annotation, image: FrameSize): Place {
  if (segmentation && 'counts' in segmentation) {
    const pieces = fillRuns(segmentation, image);
    if (pieces.length > 0) return coverOf(pieces);
  }
  const polygons = Array.isArray(segmentation)
    ? segmentation.map(pointsOf).filter(({ length }) => length > 2)
    : [];
  if (polygons.length === 0) {
    if (!bbox?.length) throw new Error('has no box, and no polygon or mask that marks anything');
    const degrees = (attributes?.rotation ?? 0) % 180;
    const corners = cornersOf(bbox, degrees);
    if (degrees === 0) return { box: boxIn(image, corners, OVERHANG_PX) };
    polygons.push(corners);
  }
  // A shape may well be drawn past the edge, to take in all of a defect that lies there.
  const box = boxIn(image, polygons.flat(), Infinity);
  const pieces = polygons.flatMap((points) => fillPolygon(points, image));
  return pieces.length > 0 ? coverOf(pieces) : { box };
}
