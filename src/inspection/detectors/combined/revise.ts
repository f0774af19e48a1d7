import { relaxFor } from '../../layers/relax.js';
import type { Reporter } from '../../training/training-set.js';
import type { Revision } from '../detector.js';
import { CombinedFusion } from './fusion.js';
import type { CombinedModel } from './model.js';
import { reviseNetwork } from './network.js';

/** The network trains on. Whatever then still rejects a false reject gives way, as far as that frame needs. */
export async function revise(
  original: CombinedModel,
  revision: Revision,
  report: Reporter,
): Promise<CombinedModel> {
  const model = { ...original, channels: [...original.channels] };
  for (const [index, { operator, ...channel }] of model.channels.entries()) {
    if (operator.kind !== 'network' || !model.memory) continue;
    const learnt = await reviseNetwork(model, { operator, ...channel }, model.memory, revision, report);
    model.channels[index] = { ...channel, operator: learnt.operator };
    model.memory = learnt.memory;
  }
  return relaxFor(model, revision.falseRejects, (some) => new CombinedFusion(some));
}
