import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Config } from '../config/schema.js';
import type { Actor, Position } from '../contract/events.js';
import { GROSS_WARNING } from '../inspection/calibration/threshold.js';
import type { Model } from '../inspection/model.js';
import { writeDurably } from '../platform/durable-write.js';
import { unlessMissing } from '../platform/errors.js';
import { createRecipe, type Recipe } from '../recipes/recipe.js';
import { recipePath } from '../recipes/store.js';
import { findVersion, installVersion, keepVersion, listRecipes, readVersion } from '../recipes/versions.js';
import { percent } from '../inspection/training/summary.js';
import { withThreshold } from '../inspection/training/tune.js';
import type { JobWorker } from './jobs/job-worker.js';
import type { Tuned } from './jobs/tuning.js';
import type { Upload } from './jobs/uploads.js';
import type { ManagedStation } from './managed-station.js';
import { Refusal } from './refusal.js';
import type { TeachingSession } from './teaching.js';
import type { Change, Mark, Proposal, RecipeList } from './types.js';

const OUTDATED = 'The recipe or the marks have changed since this was tried. Try it again.';
/** A change that lowers those scores by more needs an override. */
const MAX_LOST_SENSITIVITY = 0.2;
const MAX_PROPOSALS = 8;
const MAX_STEPS_BACK = 20;
const MARKED = {
  good: 'marked as good',
  defect: 'marked as a true defect',
  none: 'no longer marked',
};

interface Candidate {
  recipe: Recipe;
  summary: string;
  /** Which training it comes from. */
  taught?: number;
  /** The fraction by which some kind of painted defect scores lower than under the active recipe. */
  lostSensitivity?: number;
  isUnfit?: boolean;
}

/** The way back from the last change, which holds while its recipe is active, and then from those before it. */
interface LastChange {
  to: string;
  from: RecipeList['previous'];
  earlier?: LastChange[];
}

const learnt = (count: number, noun: string) => `Learnt from ${count} ${noun}${count > 1 ? 's' : ''}.`;
const ceilingWarning = ({ threshold, calibration }: Model) =>
  threshold > (calibration?.ceiling ?? Infinity) ? ` ${GROSS_WARNING}` : '';
const identify = (recipe: Recipe | undefined) => (recipe ? `${recipe.name} ${recipe.hash}` : '');

/** Every change of recipe is first proposed and tried on the kept frames, then activated. */
export class RecipeChanges {
  /** `basis` is what the trial depended on. */
  private readonly pending = new Map<
    string,
    Candidate & { change: Change; proposal: Proposal; basis: string }
  >();
  private marksChanged = 0;
  private readonly recipesDir: string;
  private readonly lastChangePath: string;

  constructor(
    private readonly config: Pick<Config, 'data_dir' | 'recipes_dir' | 'audit'>,
    private readonly station: ManagedStation,
    private readonly teaching: TeachingSession,
    private readonly jobs: JobWorker,
  ) {
    this.recipesDir = config.recipes_dir;
    this.lastChangePath = join(config.data_dir, 'last-change.json');
  }

  async list(): Promise<RecipeList> {
    const active = this.station.recipe();
    const describe = async ({ name, hash, bytes, model: { method, threshold } }: Recipe) => {
      return { name, hash, version: await findVersion(this.recipesDir, { name, bytes }), method, threshold };
    };
    return {
      active: active ? await describe(active) : null,
      previous: (await this.waysBack()).at(0)?.from ?? null,
      recipes: await listRecipes(this.recipesDir),
    };
  }

  async mark(key: Position, kind: Mark['kind'] | null, actor: Actor): Promise<void> {
    const part_id = await this.jobs.run(
      'markPart',
      key,
      kind && { kind, ...actor },
      this.config.audit.budget_mb,
    );
    this.marksChanged++;
    const what = `Part ${part_id} ${MARKED[kind ?? 'none']}.`;
    this.station.recordEvent('mark', { part: key, part_id, mark: kind, ...actor, what });
  }

  async upload(upload: Upload, kind: Mark['kind'], actor: Actor): Promise<Position> {
    const { boot_id, seq, part_id } = await this.jobs.run(
      'markUpload',
      upload,
      { kind, ...actor },
      this.active(),
      this.config.audit.budget_mb,
    );
    this.marksChanged++;
    const what = `The picture ${part_id} uploaded, and ${MARKED[kind]}.`;
    this.station.recordEvent('mark', { part: { boot_id, seq }, part_id, mark: kind, ...actor, what });
    return { boot_id, seq };
  }

  /** What has just been taught, or else the active recipe. */
  async tuned(): Promise<Tuned> {
    const { model, goodFolder } = this.teaching;
    if (model) return { model, goodFolder };
    await this.station.keepRecent();
    return this.active();
  }

  async propose(change: Change): Promise<Proposal> {
    this.requireFree(change);
    const { basis } = this;
    const active = this.station.recipe();
    const {
      recipe,
      summary,
      taught,
      lostSensitivity = 0,
      isUnfit = false,
    } = await this.candidate(change, active);
    const misfit = this.station.misfit(recipe);
    if (misfit) throw new Refusal(misfit);
    await this.station.keepRecent();
    const trial = await this.jobs.run('tryRecipe', recipe, active);
    const lost_sensitivity = lostSensitivity > MAX_LOST_SENSITIVITY ? lostSensitivity : null;
    const proposal = {
      id: randomUUID(),
      recipe: recipe.name,
      summary,
      lost_sensitivity,
      unfit: isUnfit,
      ...trial,
    };
    this.pending.set(proposal.id, { recipe, summary, taught, change, proposal, basis });
    for (const id of [...this.pending.keys()].slice(0, -MAX_PROPOSALS)) this.pending.delete(id);
    return proposal;
  }

  changeOf(id: string): Change | undefined {
    return this.pending.get(id)?.change;
  }

  async activate(id: string, override: boolean, actor: Actor): Promise<void> {
    const pending = this.pending.get(id);
    if (!pending) throw new Refusal('This trial is no longer open. Try it again.');
    const { recipe, summary, change, proposal } = pending;
    await this.station.activateVersion(recipe.name, async () => {
      if (!this.pending.has(id) || pending.basis !== this.basis) throw new Refusal(OUTDATED);
      this.requireFree(change);
      if (change.kind === 'taught' && pending.taught !== this.teaching.version)
        throw new Refusal('The material has been learnt again since this was tried. Try it again.');
      const lost = proposal.lost_defects;
      if (lost > 0 && !override) throw new Refusal('Known defects would pass. That needs an override.');
      const painted = proposal.lost_sensitivity;
      if (painted && !override)
        throw new Refusal('The recipe would be much less sensitive. That needs an override.');
      if (proposal.unfit && !override)
        throw new Refusal('The recipe is not fit to use. That needs an override.');
      this.pending.delete(id);
      const version = await this.store(recipe, change);
      const overridden =
        (lost > 0 ? ` Override: known defects lost: ${lost}.` : '') +
        (painted ? ` Override: painted defects score ${percent(painted)} lower.` : '') +
        (proposal.unfit ? ' Override: not fit to use.' : '');
      return { ...actor, what: `Activated ${recipe.name}, version ${version}. ${summary}${overridden}` };
    });
    if (change.kind === 'taught') await this.teaching.end({ ...actor, what: 'Teaching ended.' });
  }

  /** Gives the new version's number, and notes the way back. */
  private async store(recipe: Recipe, { kind }: Change): Promise<number> {
    const active = this.station.recipe();
    const ways = await this.waysBack();
    const from = active ? { name: active.name, version: await keepVersion(this.recipesDir, active) } : null;
    const version = await installVersion(this.recipesDir, recipe);
    const to = identify(recipe);
    // Going back uses up a step, so that the next one goes further back.
    const [last = { to, from: null }, ...earlier] = kind === 'back' ? ways.slice(1) : [{ to, from }, ...ways];
    const change: LastChange = { ...last, earlier: earlier.slice(0, MAX_STEPS_BACK) };
    if (identify(active) !== to) await writeDurably(this.lastChangePath, JSON.stringify(change));
    return version;
  }

  private get basis(): string {
    return `${identify(this.station.recipe())} ${this.marksChanged}`;
  }

  private active(): Recipe {
    const active = this.station.recipe();
    if (!active) throw new Refusal('There is no active recipe.');
    return active;
  }

  /** Another recipe would not end the teaching or the check, and so would pass nothing. */
  private requireFree({ kind }: Change): void {
    if (kind !== 'taught' && this.station.isBusy())
      throw new Refusal('Somebody is teaching or checking samples. Finish or cancel that first.');
  }

  /** Newest first. */
  private async waysBack(): Promise<LastChange[]> {
    const text = await readFile(this.lastChangePath, 'utf8').catch(unlessMissing);
    const { earlier = [], ...last } = JSON.parse(text ?? '{}') as LastChange;
    return last.to === identify(this.station.recipe()) ? [last, ...earlier] : [];
  }

  private async candidate(change: Change, active: Recipe | undefined): Promise<Candidate> {
    const { recipesDir } = this;
    if (change.kind === 'taught') {
      const { model: learned, version: taught, objection } = this.teaching;
      if (!learned) throw new Refusal('Nothing has been learnt yet.');
      const { model, count } = await this.jobs.run('learnTrueDefects', {
        name: change.name,
        model: change.threshold ? withThreshold(learned, change.threshold) : learned,
      });
      const replaces = existsSync(recipePath(recipesDir, change.name));
      const summary = replaces ? 'Taught anew, in place of the stored one.' : 'Newly taught.';
      return {
        recipe: createRecipe(change.name, model),
        summary:
          (count > 0 ? `${summary} ${learnt(count, 'true defect')}` : summary) +
          ceilingWarning(model) +
          (objection ? ` ${objection}` : ''),
        taught,
        isUnfit: objection !== undefined,
      };
    }
    if (change.kind === 'stored' || change.kind === 'back') {
      const stored = change.kind === 'stored' ? change : (await this.waysBack()).at(0)?.from;
      if (!stored) throw new Refusal('There is no change to go back from.');
      const summary = change.kind === 'stored' ? 'A stored recipe.' : 'As before the last change.';
      return { recipe: await readVersion(recipesDir, stored.name, stored.version), summary };
    }
    if (!active) throw new Refusal('There is no active recipe.');
    if (change.kind === 'threshold') {
      const model = withThreshold(active.model, change.threshold);
      const [from, to] = [active.model, model].map(({ threshold }) => threshold.toPrecision(3));
      return {
        recipe: createRecipe(active.name, model),
        summary: `Threshold from ${from} to ${to}.${ceilingWarning(model)}`,
      };
    }
    if (change.kind === 'defects') {
      const { model, count } = await this.jobs.run('learnTrueDefects', active);
      if (count === 0) throw new Refusal('No true defect is marked from which this recipe can learn.');
      return { recipe: createRecipe(active.name, model), summary: learnt(count, 'true defect') };
    }
    const { model, count, lostSensitivity } = await this.jobs.run('learnFalseRejects', active);
    return {
      recipe: createRecipe(active.name, model),
      summary: learnt(count, 'false reject'),
      lostSensitivity,
    };
  }
}
