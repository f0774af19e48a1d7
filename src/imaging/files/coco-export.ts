/* How labelling tools lay out the folders around a COCO file, and which file each of its images is. */
import { basename, dirname, join, relative, sep } from 'node:path';
import { unescape } from 'node:querystring';
import type { CocoFile, CocoImage } from './coco.js';

/** In the names of a COCO file, these say nothing about which image is meant. */
const PLAIN_PART = /^(\.{0,2}|images|default)$/i;
const SPLIT_NAME = /^(train|val|valid|validation|test)$/i;

export interface Export {
  /** The folders that the tool has made, which name no class. */
  ownFolders: string[];
  /** By path, the entries that annotate an image. There is one for each person who has labelled it. */
  annotated: Map<string, CocoImage[]>;
}

/** The folders from below `top` down to that of the file. */
export function foldersTo(path: string, top: string): string[] {
  const parts = relative(top, path).split(sep).slice(0, -1);
  return parts.map((_, index) => join(top, ...parts.slice(0, index + 1)));
}

const partsOf = (name: string) =>
  name
    .normalize()
    .split(/[\\/]/)
    .filter((part) => !PLAIN_PART.test(part));

const lastOf = (parts: string[]) => parts.at(-1)?.toLowerCase() ?? '';

/**
 * Above 0 if one path ends with the other, since an export may name an image by its place on the tool's server.
 * More parts in common count most, then fewer left over, and then the same case.
 */
function likeness(one: string[], other: string[]): number {
  const shared = Math.min(one.length, other.length);
  const [end, otherEnd] = [one, other].map((parts) => parts.slice(-shared).join('/'));
  if (end.toLowerCase() !== otherEnd.toLowerCase()) return 0;
  return 1000 * shared - 2 * Math.abs(one.length - other.length) + Number(end === otherEnd);
}

/** Gives a function that lists the paths which best fit one of the `listed` names. */
function finderAmong(paths: string[], top: string, listed: string[]): (name: string) => string[] {
  const named = new Set(listed.map((name) => partsOf(name).join('/')));
  const byName = new Map<string, { path: string; parts: string[] }[]>();
  for (const path of paths) {
    const parts = partsOf(relative(top, path));
    byName.set(lastOf(parts), [...(byName.get(lastOf(parts)) ?? []), { path, parts }]);
  }
  return (name) => {
    // A name that was part of a URL has %20 for a space.
    for (const wanted of [name, unescape(name)].map(partsOf)) {
      // A file that is listed under its own name cannot stand in for another.
      const files = (byName.get(lastOf(wanted)) ?? []).filter(
        ({ parts }) => parts.join('/') === wanted.join('/') || !named.has(parts.join('/')),
      );
      const scores = files.map(({ parts }) => likeness(parts, wanted));
      const best = Math.max(0, ...scores);
      if (best > 0) return files.filter((_, index) => scores[index] === best).map(({ path }) => path);
    }
    return [];
  };
}

/** `paths` are all the images under `folder`, in which the COCO file lies too. */
export function locateExport({ path, images }: CocoFile, folder: string, paths: string[]): Export {
  const under = (top: string) => paths.filter((one) => !relative(top, one).startsWith(`..${sep}`));
  const isInAnnotations = /^annotations$/i.test(basename(foldersTo(path, folder).at(-1) ?? ''));
  const root = isInAnnotations ? dirname(dirname(path)) : dirname(path);
  // CVAT writes annotations/instances_SUBSET.json for images/SUBSET, and subsets may use the same names.
  const subset = join(root, 'images', /^instances_(.+)\.json$/i.exec(basename(path))?.[1] ?? 'default');
  const ownFolders = [join(root, 'images'), join(root, 'images/default'), subset];
  if (under(ownFolders[0]).length > 0 || SPLIT_NAME.test(basename(root))) ownFolders.push(root);

  const top = [subset, root].find((one) => under(one).length > 0) ?? folder;
  const find = finderAmong(
    under(top),
    top,
    images.map(({ file_name }) => file_name),
  );
  const annotated: Export['annotated'] = new Map();
  for (const image of images.filter(({ annotations }) => annotations.length > 0)) {
    const name = image.file_name;
    const found = find(name);
    if (found.length === 0) throw new Error(`${path} annotates the image ${name}, which is not in ${top}.`);
    if (found.length > 1) throw new Error(`${path} annotates ${name}, which may be ${found.join(' or ')}.`);
    const entries = annotated.get(found[0]) ?? [];
    if (entries.some(({ file_name }) => file_name !== name))
      throw new Error(
        `${path} annotates ${entries[0].file_name} and ${name}, but there is only ${found[0]}.`,
      );
    annotated.set(found[0], [...entries, image]);
  }
  return { ownFolders, annotated };
}
