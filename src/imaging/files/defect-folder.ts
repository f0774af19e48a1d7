/* A folder of defective images, with what its subfolders, masks and COCO files say about them. */
import { basename, dirname, join } from 'node:path';
import { regionsOf } from '../cover.js';
import type { FrameSize } from '../frame.js';
import type { DefectLabel, DefectSet } from '../labels.js';
import { foldersTo, locateExport } from './coco-export.js';
import { placeOf } from './coco-shapes.js';
import { readCoco, type CocoImage } from './coco.js';
import { listFiles } from './folder.js';
import { isMaskName, maskedStemOf, readDefectMask, stemOf } from './mask.js';
import { openListedImages, type FolderOptions } from './training-folders.js';

/** What one COCO file says about one image. */
interface Annotated {
  cocoPath: string;
  entries: CocoImage[];
}

/** Gives each mask by the path of its image. */
function pairMasks(masks: string[], images: string[]): Map<string, string> {
  const keyOf = (path: string, stem: string) => join(dirname(path), stem.toLowerCase());
  const byStem = new Map<string, string[]>();
  for (const path of images) {
    const key = keyOf(path, stemOf(path));
    byStem.set(key, [...(byStem.get(key) ?? []), path]);
  }
  const paired = new Map<string, string>();
  for (const mask of masks) {
    const stem = maskedStemOf(mask);
    const alike = byStem.get(keyOf(mask, stem)) ?? [];
    const exact = alike.filter((path) => stemOf(path) === stem);
    const found = exact.length > 0 ? exact : alike;
    if (found.length === 0) throw new Error(`The mask ${mask} has no image named ${stem} beside it.`);
    if (found.length > 1)
      throw new Error(`The mask ${mask} may belong to ${found.join(' or ')}. Rename one.`);
    const other = paired.get(found[0]);
    if (other) throw new Error(`The image ${found[0]} has two masks, ${other} and ${mask}. Keep one.`);
    paired.set(found[0], mask);
  }
  return paired;
}

async function readExports(folder: string, files: string[], images: string[], { onProblem }: FolderOptions) {
  const toolFolders = new Set<string>();
  const annotated = new Map<string, Annotated>();
  for (const cocoPath of files.filter((path) => /\.json$/i.test(path))) {
    const coco = await readCoco(cocoPath);
    if (!coco) {
      onProblem(`${cocoPath} is not COCO, which has "images" and "annotations". It is ignored.`);
      continue;
    }
    const found = locateExport(coco, folder, images);
    for (const path of found.ownFolders) toolFolders.add(path);
    for (const [path, entries] of found.annotated) {
      // Most likely one is an older export, and nothing tells which.
      const other = annotated.get(path)?.cocoPath;
      if (other) throw new Error(`Both ${other} and ${cocoPath} annotate ${path}. Keep one.`);
      annotated.set(path, { cocoPath, entries });
    }
  }
  return { toolFolders, annotated };
}

function cocoLabels({ cocoPath, entries }: Annotated, path: string, size: FrameSize): DefectLabel[] {
  return entries.flatMap(({ width, height, annotations }) => {
    if (width && height && (width !== size.width || height !== size.height))
      throw new Error(
        `${cocoPath} gives ${path} as ${width}x${height}, and the file is ${size.width}x${size.height}. It may have been scaled or turned since.`,
      );
    return annotations.map((annotation) => {
      try {
        return { ...placeOf(annotation, size), class: annotation.category };
      } catch (cause) {
        throw new Error(`In ${cocoPath}, ${annotation.title} of ${path} ${(cause as Error).message}.`, {
          cause,
        });
      }
    });
  });
}

/** Unreadable images are left out, with their labels. A label that cannot be right is an error. */
export async function openDefectFolder(folder: string, options: FolderOptions): Promise<DefectSet> {
  const files = await listFiles(folder);
  const images = files.images.filter((path) => !isMaskName(path));
  const masks = pairMasks(files.images.filter(isMaskName), images);
  const { toolFolders, annotated } = await readExports(folder, files.others, images, options);
  const set = await openListedImages([folder], [images], options);

  async function labelsOf(path: string, size: FrameSize): Promise<DefectLabel[]> {
    const [coco, mask] = [annotated.get(path), masks.get(path)];
    if (coco && mask)
      options.onProblem(`The mask ${mask} is ignored, since ${coco.cocoPath} annotates its image.`);
    if (coco) return cocoLabels(coco, path, size);
    if (!mask) return [];
    const { defective } = await readDefectMask(mask, size);
    return regionsOf(defective, size).map((place) => ({ ...place, class: null }));
  }

  const folderClasses = set.names.map((path) => {
    const named = foldersTo(path, folder).find((one) => !toolFolders.has(one));
    return named === undefined ? null : basename(named).normalize();
  });
  const labels: DefectLabel[][] = [];
  for (const [index, path] of set.names.entries()) {
    const found = await labelsOf(path, set.sizes[index]);
    labels.push(found.map((label) => ({ ...label, class: label.class ?? folderClasses[index] })));
  }
  // Without `classes`, which would mean kinds of texture.
  return { names: set.names, read: (index) => set.read(index), labels, folderClasses };
}
