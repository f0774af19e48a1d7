import { useState } from 'preact/hooks';
import type { Change, Live, Proposal, RecipeList } from '../../api.js';
import { post, useFetched, useTask } from '../client.js';
import { Facts } from '../widgets/facts.js';
import { Field, Form, operatorName, Problem } from '../widgets/forms.js';
import { counted, percent, rounded } from '../words.js';
import { History } from './history.js';
import { ProposalDialog } from './proposal-dialog.js';

interface ChoiceProps {
  list: RecipeList;
  busy: boolean;
  propose: (change: Change) => void;
}

function Adjustments({ list, busy, propose }: ChoiceProps) {
  const { active, false_rejects, known_defects, learnable_defects } = list;
  const [factor, setFactor] = useState(1);
  if (!active) return null;
  return (
    <>
      <section class="card stack">
        <h2>Learn from false rejects</h2>
        <p>
          {counted(false_rejects, 'false reject')} of {active.name} marked in <a href="#review">Review</a>.
          Every change is checked against {counted(known_defects, 'true defect')}.
        </p>
        <button
          class="primary"
          disabled={busy || false_rejects === 0}
          onClick={() => propose({ kind: 'learn' })}
        >
          Make a new version
        </button>
      </section>
      <section class="card stack">
        <h2>Learn from true defects</h2>
        <p>
          {counted(learnable_defects, 'true defect')} of {active.name} to learn from. The recipe grows keener
          on their kind.
        </p>
        <button disabled={busy || learnable_defects === 0} onClick={() => propose({ kind: 'defects' })}>
          Learn these defects
        </button>
      </section>
      <section class="card stack">
        <h2>Sensitivity</h2>
        <Field
          label={`Threshold ${rounded(factor * active.threshold)}, ${percent(factor)} of the present one`}
        >
          <input
            type="range"
            min={0.5}
            max={1.5}
            step={0.01}
            value={factor}
            onInput={(event) => setFactor(event.currentTarget.valueAsNumber)}
          />
          <span class="row spread">
            <span>Finds fainter defects</span> <span>Fewer false rejects</span>
          </span>
        </Field>
        <button disabled={busy || factor === 1} onClick={() => propose({ kind: 'sensitivity', factor })}>
          Try this threshold
        </button>
      </section>
    </>
  );
}

function Stored({ list: { recipes, active }, busy, propose }: ChoiceProps) {
  if (recipes.length === 0) return <p class="muted">There are none yet.</p>;
  return (
    <>
      {recipes.map(({ name, versions }) => (
        <Form
          key={name}
          class="row stored"
          onSend={({ version }) => propose({ kind: 'stored', name, version: Number(version) || undefined })}
        >
          <strong>
            {name} {name === active?.name && <span class="tag pass">Active</span>}
          </strong>
          <select name="version" aria-label={`Version of ${name}`}>
            <option value="">Current</option>
            {versions.toReversed().map((version) => (
              <option value={version}>Version {version}</option>
            ))}
          </select>
          <button disabled={busy}>Try</button>
        </Form>
      ))}
    </>
  );
}

export function RecipesView({ live }: { live: Live }) {
  const [proposal, setProposal] = useState<Proposal>();
  const [activations, setActivations] = useState(0);
  const { answer: list, problem } = useFetched<RecipeList>('recipes', `${live.recipe?.hash} ${activations}`);
  const task = useTask();
  if (!list) return <Problem text={problem} />;

  const activated = () => {
    setProposal(undefined);
    setActivations(activations + 1);
  };
  const propose = (change: Change) => task.run(() => post<Proposal>('propose', change).then(setProposal));
  // One step, unless that would lose a known defect or nobody has signed on this device yet.
  const goBack = async () => {
    const back = await post<Proposal>('propose', { kind: 'back' });
    const by = operatorName();
    if (back.lost_defects > 0 || !by) setProposal(back);
    else await post('activate', { id: back.id, by, why: 'Going back', override: false }).then(activated);
  };
  const { active, previous } = list;
  const choices = { list, busy: task.busy, propose };
  return (
    <div class="stack">
      {task.busy && <p class="notice floating">Trying it on the kept frames…</p>}
      <Problem text={task.problem} />
      <div class="cards">
        <section class="card stack">
          <h2>Active recipe</h2>
          {active ? (
            <Facts
              of={{
                Name: active.name,
                Version: active.version,
                Method: active.method,
                Threshold: rounded(active.threshold),
                Hash: active.hash,
              }}
            />
          ) : (
            <p>
              None, so nothing passes. <a href="#teach">Teach one</a>, or choose one below.
            </p>
          )}
          {previous && (
            <button disabled={task.busy} onClick={() => task.run(goBack)}>
              Go back to {previous.name}, version {previous.version}
            </button>
          )}
        </section>
        <Adjustments key={active?.hash} {...choices} />
      </div>
      <div class="split reversed">
        <section class="card stack">
          <h2>Stored recipes</h2>
          <Stored {...choices} />
        </section>
        <section class="card stack">
          <h2>Changes</h2>
          <History changes={list.history} />
        </section>
      </div>
      {proposal && (
        <ProposalDialog proposal={proposal} onClose={() => setProposal(undefined)} onActivated={activated} />
      )}
    </div>
  );
}
