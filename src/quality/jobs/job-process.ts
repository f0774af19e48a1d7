import type { Progress } from '../../inspection/training/training-set.js';
import { listChanges } from './history.js';
import { learnMaterial, recordedThumbnail } from './training.js';
import { describePart, exportParts, findParts, framePng, markPart, thumbnail } from './review.js';
import { countMarks, learnFalseRejects, tryRecipe } from './trial.js';

const jobs = {
  ...{ findParts, exportParts, describePart, thumbnail, framePng, markPart, listChanges },
  ...{ countMarks, learnFalseRejects, tryRecipe, learnMaterial, recordedThumbnail },
};

export type Jobs = typeof jobs;

export interface JobRequest {
  id: number;
  name: keyof Jobs;
  input: unknown;
}

export interface JobReply {
  id: number;
  progress?: Parameters<Progress>;
  output?: unknown;
  error?: string;
}

async function serve({ id, name, input }: JobRequest): Promise<void> {
  const reply = (content: Omit<JobReply, 'id'>) => process.send?.({ id, ...content });
  const job = jobs[name] as (input: unknown, onProgress: Progress) => unknown;
  try {
    reply({ output: await job(input, (...progress) => reply({ progress })) });
  } catch (error) {
    reply({ error: (error as Error).message });
  }
}

process.on('message', (request: JobRequest) => void serve(request));
process.on('disconnect', () => process.exit());
