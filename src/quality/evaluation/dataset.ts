import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { listImages } from '../../imaging/files/folder.js';
import { maskedStemOf, stemOf } from '../../imaging/files/mask.js';

export interface TestImage {
  path: string;
  /** The name of its folder under test/; `good` for good material. */
  label: string;
  defective: boolean;
  /** Where the dataset marks its defective pixels, if it does. */
  maskPath?: string;
}

export const trainingFolder = (root: string) => join(root, 'train', 'good');

/** Lists a folder in MVTec AD layout: test/<label>, and ground_truth/<label>/<name>_mask.png. */
export async function listTestImages(root: string): Promise<TestImage[]> {
  const entries = await readdir(join(root, 'test'), { withFileTypes: true }).catch(() => []);
  const tests: TestImage[] = [];
  const folders = entries.filter((entry) => !entry.isFile() && !entry.name.startsWith('.'));
  for (const label of folders.map((entry) => entry.name).sort()) {
    const masks = await listImages(join(root, 'ground_truth', label)).catch(() => []);
    const maskByName = new Map(masks.map((path) => [maskedStemOf(path), path]));
    for (const path of await listImages(join(root, 'test', label))) {
      const defective = label.toLowerCase() !== 'good';
      const maskPath = defective ? maskByName.get(stemOf(path)) : undefined;
      tests.push({ path, label, defective, maskPath });
    }
  }
  if (tests.every((test) => test.defective) || !tests.some((test) => test.defective)) {
    throw new Error(
      `${root} needs good images in test/good, and defective ones in another folder under test.`,
    );
  }
  return tests;
}
