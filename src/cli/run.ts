import { once } from 'node:events';
import { Command } from 'commander';
import { loadConfig } from '../config/load.js';
import { Console } from '../console/console.js';
import type { Depth } from '../imaging/depth.js';
import { readRecipe } from '../recipes/recipe.js';
import { recipePath } from '../recipes/store.js';
import { createSource } from '../sources/table.js';
import { Station } from '../station/station.js';
import { createLog, stopSignal } from './daemon.js';
import { examples } from './help.js';
import { configOption } from './options.js';
import { putVerdictsFirst } from './runtime.js';

export const runCommand = new Command('run')
  .description('run the station until SIGINT or SIGTERM')
  .addOption(configOption())
  .addHelpText(
    'after',
    examples({ 'Run a station; it logs JSON lines to stderr': 'run --config station.yaml' }),
  )
  .action(async (options: { config: string }) => {
    const stopping = stopSignal();
    const config = await loadConfig(options.config);
    const { recipe: name, recipes_dir } = config;
    const recipe = name === undefined ? undefined : await readRecipe(recipePath(recipes_dir, name));
    const taughtDepth = async (): Promise<Depth> => {
      const next = (await station.controls.loading?.result) ?? station.controls.recipe;
      return 'model' in next ? next.model : {};
    };
    const station: Station = new Station({
      config,
      recipe,
      source: createSource(config.source, taughtDepth),
      log: createLog('info'),
    });
    await station.start(config.console.enabled ? await Console.create(station) : undefined);
    putVerdictsFirst();
    if (!stopping.aborted) await once(stopping, 'abort');
    await station.stop();
  });
