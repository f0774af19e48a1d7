import { useState } from 'preact/hooks';
import type { Change, Live, Position, Proposal, Tuning } from '../../api.js';
import { post, useFetched, useKept, useTask } from '../client.js';
import { ProposalDialog } from '../recipes/proposal-dialog.js';
import { PartDialog } from '../review/part-dialog.js';
import { Facts } from '../widgets/facts.js';
import { Field, Form, Problem } from '../widgets/forms.js';
import { counted, rounded } from '../words.js';
import { Limits } from './limits.js';
import { placeOf, ScoreAxis } from './score-axis.js';

function Effects({
  tuning: { good, marked, rates, range, ceiling },
  threshold,
}: {
  tuning: Tuning;
  threshold: number;
}) {
  const stopped = (scores: (number | null)[]) =>
    `${scores.filter((score) => score === null || score > threshold).length} of ${scores.length}`;
  const scoresOf = (kind: string) => marked.filter((part) => part.kind === kind).map(({ score }) => score);
  const rate = rates.at(Math.round((rates.length - 1) * placeOf(threshold, range)));
  return (
    <div class="figures">
      <Facts
        of={{
          'Known defects caught': stopped(scoresOf('defect')),
          'Good frames rejected': stopped([...good, ...scoresOf('good')]),
          'Expected false rejects':
            rate === undefined ? '–' : rate < 1e-5 ? 'under 0.001%' : `${rounded(100 * rate)}%`,
        }}
      />
      {threshold > (ceiling ?? Infinity) && (
        <p class="notice warning">Above the dashed line, gross defects may pass.</p>
      )}
    </div>
  );
}

function Learn({
  tuning: { marked, threshold, can_learn_defects },
  busy,
  propose,
}: {
  tuning: Tuning;
  busy: boolean;
  propose: (change: Change) => void;
}) {
  const defects = marked.filter(({ kind }) => kind === 'defect').length;
  const falseRejects = marked.filter(
    ({ kind, score }) => kind === 'good' && (score === null || score > threshold),
  ).length;
  return (
    <>
      <p>
        Mark parts in <a href="#review">Review</a>. The recipe becomes more sensitive to the kind of its true
        defects, and takes the blemishes of false rejects for good.
      </p>
      <button
        disabled={busy || defects === 0 || !can_learn_defects}
        onClick={() => propose({ kind: 'defects' })}
      >
        Learn from {counted(defects, 'true defect')}…
      </button>
      <button disabled={busy || falseRejects === 0} onClick={() => propose({ kind: 'learn' })}>
        Learn from {counted(falseRejects, 'false reject')}…
      </button>
    </>
  );
}

/** For what has just been taught, or else for the active recipe. `revision` tells one from the next. */
function Tuner({ revision, isTaught }: { revision: string; isTaught: boolean }) {
  const [marks, setMarks] = useState(0);
  const { answer: tuning, problem } = useFetched<Tuning>('tuning', marks);
  const [chosen, setChosen] = useKept<number | null>(`threshold ${revision}`, null);
  const [dragged, setDragged] = useState<number>();
  const [opened, setOpened] = useState<Position>();
  const [proposal, setProposal] = useState<Proposal>();
  const task = useTask();
  if (!tuning) return <Problem text={problem} />;

  const threshold = dragged ?? chosen ?? tuning.threshold;
  const choose = (value: number) => {
    if (value > 0) setChosen(value);
    setDragged(undefined);
  };
  const propose = (change: Change) => task.run(() => post<Proposal>('propose', change).then(setProposal));
  const activated = () => {
    setProposal(undefined);
    setChosen(null);
    if (isTaught) location.hash = 'live';
  };
  return (
    <div class="split tuner">
      <section class="card stack">
        <h2>Scores</h2>
        <p class="muted">
          <span class="key good">Good</span> <span class="key defect">Known defects</span> Whatever lies right
          of the threshold is rejected.
        </p>
        <ScoreAxis
          tuning={tuning}
          threshold={threshold}
          onDrag={setDragged}
          onDrop={choose}
          onOpen={setOpened}
        />
        <Effects tuning={tuning} threshold={threshold} />
      </section>
      <section class="card stack">
        <Form
          onSend={({ name = '' }) =>
            propose(
              isTaught
                ? { kind: 'taught', name, threshold: chosen ?? undefined }
                : { kind: 'threshold', threshold },
            )
          }
        >
          <div class="row">
            <Field label="Threshold">
              <input
                key={threshold}
                type="number"
                step="any"
                min={0.001}
                required
                defaultValue={Number(threshold.toPrecision(4))}
                onChange={(event) => choose(event.currentTarget.valueAsNumber)}
              />
            </Field>
            {isTaught && (
              <Field label="Recipe name">
                <input name="name" required maxLength={64} />
              </Field>
            )}
          </div>
          <button class="primary" disabled={task.busy || (!isTaught && threshold === tuning.threshold)}>
            {isTaught ? 'Save and activate…' : 'Try this threshold…'}
          </button>
        </Form>
        <Problem text={task.problem} />
        {isTaught ? (
          <p class="muted">It also learns the true defects that are marked under this name.</p>
        ) : (
          <Learn tuning={tuning} busy={task.busy} propose={propose} />
        )}
      </section>
      <Limits threshold={chosen ?? tuning.threshold} revision={revision} />
      {task.busy && <p class="notice floating">Trying it on the kept frames…</p>}
      {opened && (
        <PartDialog part={opened} onClose={() => setOpened(undefined)} onMarked={() => setMarks(marks + 1)} />
      )}
      {proposal && (
        <ProposalDialog proposal={proposal} onClose={() => setProposal(undefined)} onActivated={activated} />
      )}
    </div>
  );
}

export function TuneView({ live: { teaching, recipe } }: { live: Live }) {
  const revision = teaching?.taught ? `${teaching.started_at} ${teaching.version}` : recipe?.hash;
  if (revision) return <Tuner key={revision} revision={revision} isTaught={Boolean(teaching?.taught)} />;
  return (
    <p class="card">
      There is no recipe to tune. <a href="#teach">Teach one</a>.
    </p>
  );
}
