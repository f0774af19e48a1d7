/* A COCO file's images, each with its annotations. coco-shapes.ts turns those into pixels. */
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { failAs } from '../../platform/errors.js';
import { pathBytes } from '../../platform/file-names.js';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Scripts that convert from XML or CSV leave numbers as text. */
const number = z.preprocess(
  (value) => (typeof value === 'string' && value.trim() !== '' ? Number(value) : value),
  z.number({ error: 'expected a number' }),
);
const id = z
  .union([z.number(), z.string()], { error: 'expected an id' })
  .transform((one) => String(one).trim());
const polygon = number.array().refine(({ length }) => length % 2 === 0, 'expected pairs of x and y');
const runLengthsSchema = z.object({
  size: z.tuple([number, number]),
  counts: z.union([z.string(), number.array()]),
});

const annotationSchema = z.object({
  id: id.nullish(),
  image_id: id,
  category_id: id.nullish(),
  bbox: number
    .array()
    .refine(({ length }) => length === 0 || length === 4, 'expected x, y, width and height')
    .nullish(),
  segmentation: z
    .union([polygon.array(), polygon.transform((one) => [one]), runLengthsSchema], {
      error: 'expected polygons, or a mask with size and counts',
    })
    .nullish(),
  /** CVAT gives a turned box as the upright one, and here the degrees clockwise about its centre. */
  attributes: z.object({ rotation: number.optional() }).optional().catch(undefined),
});

const fileSchema = z.object({
  /** Label Studio leaves out the size of an image that it could not open. */
  images: z.object({ id, file_name: z.string(), width: number.nullish(), height: number.nullish() }).array(),
  annotations: annotationSchema.array(),
  categories: z.object({ id, name: id }).array().nullish(),
});

export type RunLengths = z.output<typeof runLengthsSchema>;
export type Annotation = z.output<typeof annotationSchema> & {
  /** What to call it in a message. */
  title: string;
  category: string | null;
};
export type CocoImage = z.output<typeof fileSchema>['images'][number] & { annotations: Annotation[] };

export interface CocoFile {
  path: string;
  images: CocoImage[];
}

function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch (cause) {
    const why =
      cause instanceof SyntaxError ? `it is not valid JSON (${cause.message})` : 'it is not UTF-8 text';
    throw new Error(why.replace(/\s+/g, ' '), { cause });
  }
}

function byId<Item extends { id: string }>(items: Item[], plural: string): Map<string, Item> {
  const found = new Map<string, Item>();
  for (const item of items) {
    if (found.has(item.id)) throw new Error(`two ${plural} have the id ${item.id}`);
    found.set(item.id, item);
  }
  return found;
}

function imagesOf(json: unknown): CocoImage[] {
  const { data, error } = fileSchema.safeParse(json);
  if (error) throw new Error(`${z.core.toDotPath(error.issues[0].path)}: ${error.issues[0].message}`);
  const images = data.images.map((image): CocoImage => ({ ...image, annotations: [] }));
  const [imageById, categoryById] = [byId(images, 'images'), byId(data.categories ?? [], 'categories')];
  for (const [index, annotation] of data.annotations.entries()) {
    const { id: own, image_id, category_id } = annotation;
    const title = own ? `annotation ${own}` : `annotations[${index}]`;
    const image = imageById.get(image_id);
    if (!image) throw new Error(`${title} has the image_id ${image_id}, which no image has`);
    const category = category_id ? categoryById.get(category_id) : undefined;
    if (category_id && !category && categoryById.size > 0)
      throw new Error(`${title} has the category_id ${category_id}, which no category has`);
    image.annotations.push({ ...annotation, title, category: category?.name.normalize() || null });
  }
  return images;
}

/** Gives nothing for JSON that is something other than COCO. */
export function readCoco(path: string): Promise<CocoFile | undefined> {
  return readFile(pathBytes(path))
    .then(parseJson)
    .then((json) => {
      const isCoco = json instanceof Object && 'images' in json && 'annotations' in json;
      return isCoco ? { path, images: imagesOf(json) } : undefined;
    })
    .catch(failAs(`Cannot read ${path}`));
}
