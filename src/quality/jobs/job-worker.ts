import { fork, type ChildProcess } from 'node:child_process';
import { constants, setPriority } from 'node:os';
import type { Progress } from '../../inspection/training/training-set.js';
import { Refusal } from '../refusal.js';
import type { JobReply, JobRequest, Jobs } from './job-process.js';

const IDLE_MS = 30_000;
const MAX_JOBS = 200;

/**
 * Runs whatever is slow or large in a process of the lowest priority, so that it can take neither time from a
 * verdict nor the station down. The process ends when it is idle, and gives its memory back.
 */
export class Workshop {
  private child: ChildProcess | undefined;
  private readonly jobs = new Map<number, (reply: JobReply) => void>();
  private lastId = 0;
  private idleTimer: NodeJS.Timeout | undefined;

  async run<Name extends keyof Jobs>(
    name: Name,
    input: Parameters<Jobs[Name]>[0],
    onProgress?: Progress,
  ): Promise<Awaited<ReturnType<Jobs[Name]>>> {
    if (this.jobs.size >= MAX_JOBS) throw new Refusal('The console is busy. Try again.', 503);
    const id = ++this.lastId;
    clearTimeout(this.idleTimer);
    const reply = await new Promise<JobReply>((resolve) => {
      this.jobs.set(id, (reply) => (reply.progress ? onProgress?.(...reply.progress) : resolve(reply)));
      (this.child ??= this.open()).send({ id, name, input } satisfies JobRequest);
    });
    this.jobs.delete(id);
    if (this.jobs.size === 0) this.idleTimer = setTimeout(() => this.close(), IDLE_MS).unref();
    if (reply.error !== undefined) throw new Refusal(reply.error, 422);
    return reply.output as Awaited<ReturnType<Jobs[Name]>>;
  }

  /** The jobs under way fail. */
  close(): void {
    this.child?.kill('SIGKILL');
    this.child = undefined;
    for (const [id, answer] of this.jobs) answer({ id, error: 'The work was broken off. Try again.' });
  }

  private open(): ChildProcess {
    const child = fork(new URL('./job-process.js', import.meta.url), { serialization: 'advanced', execArgv: [] });
    if (child.pid) setPriority(child.pid, constants.priority.PRIORITY_LOW);
    child.on('message', (reply: JobReply) => this.jobs.get(reply.id)?.(reply));
    const ended = () => child === this.child && this.close();
    return child.on('error', ended).on('exit', ended);
  }
}
