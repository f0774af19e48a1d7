import { open, realpath } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';

/** Replaces a file whole. Once this resolves, no power cut brings the old one back. */
export async function writeDurably(path: string, content: string | Buffer): Promise<void> {
  await writeFileAtomic(path, content);
  // Until its folder is synced, the rename can be undone.
  const folder = await open(dirname(await realpath(path)));
  await folder.sync().finally(() => folder.close());
}
