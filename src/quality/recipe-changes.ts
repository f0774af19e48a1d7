import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Config } from '../config/schema.js';
import { unlessMissing } from '../platform/errors.js';
import { writeDurably } from '../platform/durable-write.js';
import { scaleThreshold } from '../inspection/training/revise.js';
import { createRecipe, type Recipe } from '../recipes/recipe.js';
import { recipePath } from '../recipes/store.js';
import { findVersion, installVersion, keepVersion, listRecipes, readVersion } from '../recipes/versions.js';
import type { Change, Mark, PartKey, Proposal, RecipeList } from '../console/api.js';
import type { Plant, Signature } from './managed-station.js';
import { Refusal } from './refusal.js';
import type { TeachingSession } from './teaching.js';
import type { Workshop } from './jobs/job-worker.js';

const MARKED = {
  good: 'marked as a false reject',
  defect: 'marked as a true defect',
  none: 'no longer marked',
};

interface Candidate {
  recipe: Recipe;
  summary: string;
}

/** The way back from the console's last change, which holds while its recipe is active. */
interface LastChange {
  to: string;
  from: RecipeList['previous'];
}

const identify = (recipe: Recipe | undefined) => (recipe ? `${recipe.name} ${recipe.hash}` : '');

/** Every change of recipe from the console is first proposed and tried on the kept frames, then activated. */
export class Changes {
  /** `basis` is what the trial depended on. */
  private pending: (Candidate & { change: Change; proposal: Proposal; basis: string }) | undefined;
  private marksChanged = 0;
  private readonly dataDir: string;
  private readonly recipesDir: string;
  private readonly lastChangePath: string;

  constructor(
    config: Pick<Config, 'data_dir' | 'recipes_dir'>,
    private readonly plant: Plant,
    private readonly teaching: TeachingSession,
    private readonly workshop: Workshop,
  ) {
    [this.dataDir, this.recipesDir] = [config.data_dir, config.recipes_dir];
    this.lastChangePath = join(this.dataDir, 'last-change.json');
  }

  async list(): Promise<RecipeList> {
    const [{ dataDir, recipesDir }, active] = [this, this.plant.recipe()];
    return {
      active: active
        ? {
            name: active.name,
            hash: active.hash,
            version: await findVersion(recipesDir, active),
            method: active.model.method,
            threshold: active.model.threshold,
          }
        : null,
      previous: await this.previous(),
      recipes: await listRecipes(recipesDir),
      ...(await this.workshop.run('countMarks', { dataDir, active })),
      history: await this.workshop.run('listChanges', { dataDir }),
    };
  }

  async mark(key: PartKey, kind: Mark['kind'] | null, signature: Signature): Promise<void> {
    const mark = kind && { kind, ...signature };
    const part_id = await this.workshop.run('markPart', { dataDir: this.dataDir, key, mark });
    this.marksChanged++;
    const what = `Part ${part_id} ${MARKED[kind ?? 'none']}.`;
    this.plant.recordEvent('mark', { part: key, part_id, mark: kind, ...signature, what });
  }

  async propose(change: Change): Promise<Proposal> {
    const [basis, active] = [this.basis, this.plant.recipe()];
    const { recipe, summary } = await this.candidate(change, active);
    await this.plant.keepRecent();
    const trial = await this.workshop.run('tryRecipe', { dataDir: this.dataDir, active, candidate: recipe });
    const proposal = { id: randomUUID(), recipe: recipe.name, summary, ...trial };
    this.pending = { recipe, summary, change, proposal, basis };
    return proposal;
  }

  async activate(id: string, override: boolean, signature: Signature): Promise<void> {
    const { pending, recipesDir } = this;
    if (pending?.proposal.id !== id || pending.basis !== this.basis)
      throw new Refusal('The recipe or the marks have changed since this was tried. Try it again.');
    const lost = pending.proposal.lost_defects;
    if (lost > 0 && !override) throw new Refusal('Known defects would pass. That needs an override.');
    this.pending = undefined;

    const [{ recipe, summary, change }, active] = [pending, this.plant.recipe()];
    const wanted = this.plant.wantedRecipe();
    const from = active ? { name: active.name, version: await keepVersion(recipesDir, active) } : null;
    const version = await installVersion(recipesDir, recipe);
    if (identify(active) !== identify(recipe))
      await writeDurably(
        this.lastChangePath,
        JSON.stringify({ to: identify(recipe), from } satisfies LastChange),
      );
    const overridden = lost > 0 ? ` Override: known defects lost: ${lost}.` : '';
    const subject = `${recipe.name}, version ${version}`;
    // The line knows which material comes next, so its request holds.
    if (![wanted, recipe.name].includes(this.plant.wantedRecipe())) {
      const what = `Stored ${subject}, but did not activate it: the line asked for another recipe. ${summary}${overridden}`;
      this.plant.recordEvent('recipe_stored', {
        recipe: recipe.name,
        recipe_hash: recipe.hash,
        ...signature,
        what,
      });
      throw new Refusal(what);
    }
    const what = `Activated ${subject}. ${summary}${overridden}`;
    await this.plant.changeRecipe(recipe.name, { ...signature, what });
    if (change.kind === 'taught') await this.teaching.end('Teaching ended.');
  }

  private get basis(): string {
    return JSON.stringify([identify(this.plant.recipe()), this.plant.wantedRecipe(), this.marksChanged]);
  }

  private async previous(): Promise<RecipeList['previous']> {
    const text = await readFile(this.lastChangePath, 'utf8').catch(unlessMissing);
    const last = text ? (JSON.parse(text) as LastChange) : undefined;
    return last?.to === identify(this.plant.recipe()) ? last.from : null;
  }

  private async candidate(change: Change, active: Recipe | undefined): Promise<Candidate> {
    const { dataDir, recipesDir } = this;
    if (change.kind === 'stored')
      return {
        recipe: await readVersion(recipesDir, change.name, change.version),
        summary: 'A stored recipe.',
      };
    if (change.kind === 'taught') {
      const [{ model }, { name }] = [this.teaching, change];
      if (!model) throw new Refusal('Nothing has been learnt yet.');
      const replaces = existsSync(recipePath(recipesDir, name));
      return {
        recipe: createRecipe(name, model),
        summary: replaces ? 'Taught anew, in place of the stored one.' : 'Newly taught.',
      };
    }
    if (change.kind === 'back') {
      const previous = await this.previous();
      if (!previous) throw new Refusal('There is no change to go back from.');
      return {
        recipe: await readVersion(recipesDir, previous.name, previous.version),
        summary: 'As before the last change.',
      };
    }
    if (!active) throw new Refusal('There is no active recipe.');
    if (change.kind === 'sensitivity') {
      const model = scaleThreshold(active.model, change.factor);
      const [from, to] = [active.model, model].map(({ threshold }) => threshold.toPrecision(3));
      return { recipe: createRecipe(active.name, model), summary: `Threshold from ${from} to ${to}.` };
    }
    const { model, count } = await this.workshop.run('learnFalseRejects', { dataDir, active });
    return {
      recipe: createRecipe(active.name, model),
      summary: `Learnt from ${count} false reject${count > 1 ? 's' : ''}.`,
    };
  }
}
