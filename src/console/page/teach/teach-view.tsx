import { useState } from 'preact/hooks';
import type { Box } from '../../../imaging/frame.js';
import type { Live, Teaching } from '../../api.js';
import { post, useKept, useTask } from '../client.js';
import { TuneView } from '../tune/tune-view.js';
import { Form, Problem, Signature } from '../widgets/forms.js';
import { SignedDialog } from '../widgets/signed-dialog.js';
import { Stage } from '../widgets/stage.js';
import { counted, nameOf, timeOf } from '../words.js';
import { Aim } from './aim.js';
import { AreaForm, AreaLayer } from './area.js';
import { Learning } from './learning.js';
import { EmptyBelt, GoodMaterial, References } from './recording.js';
import { Result } from './result.js';

const STEPS = [
  'Aim and focus',
  'Area',
  'Dark and flat',
  'Good material',
  'Learn',
  'Tune and activate',
] as const;

function Start({ live }: { live: Live }) {
  const ending = live.teaching_ending;
  const task = useTask();
  return (
    <div class="split">
      <section class="card">
        <Stage picture={live.picture} absent="No picture" bare />
      </section>
      <Form class="card stack" onSend={(fields) => task.run(() => post('teaching/start', fields))}>
        <h2>Teach a material</h2>
        {ending && (
          <p class="notice" role="status">
            {ending.what} ({nameOf(ending.by)}, {timeOf(ending.at)})
          </p>
        )}
        <p>
          {!live.recipe && 'This station has no recipe yet. '}Teaching takes a few minutes, and needs good
          material only.
        </p>
        <p class="notice warning">Nothing passes while you teach.</p>
        <Signature why="New material" />
        <Problem text={task.problem} />
        <button class="primary" disabled={task.busy}>
          Start teaching
        </button>
      </Form>
    </div>
  );
}

function Steps({ live, teaching }: { live: Live; teaching: Teaching }) {
  const { picture, mode } = live;
  const { area, reference, frames, recording, training, taught, exposure } = teaching;
  const [chosen, setIndex] = useKept(
    `step ${teaching.started_at}`,
    taught || training ? 4 : frames.good > 0 ? 3 : 0,
  );
  const lastReachable = taught ? 5 : frames.good > 0 ? 4 : 3;
  // Whoever opens the page during a recording must see it, and its Stop.
  const index = recording
    ? { empty: 1, dark: 2, flat: 2, good: 3 }[recording.kind]
    : Math.min(chosen, lastReachable);
  const [isCancelling, setCancelling] = useState(false);
  const task = useTask();
  const step = STEPS[index];
  const send = (path: string, body = {}) => task.run(() => post(`teaching/${path}`, body));
  const [drawsPatch, setDrawsPatch] = useState(false);
  const addBox = (box: Box) =>
    drawsPatch ? send('reference', { box }) : send('area', { boxes: [...area, box] });
  const reachable = (to: number) => !recording && to <= lastReachable;
  return (
    <div class="stack">
      <ol class="steps">
        {STEPS.map((name, to) => (
          <li>
            <button
              aria-current={to === index ? 'step' : undefined}
              disabled={!reachable(to)}
              onClick={() => setIndex(to)}
            >
              <b>{to + 1}</b> {name}
            </button>
          </li>
        ))}
      </ol>
      {step === 'Tune and activate' && <TuneView live={live} />}
      <div class="split teach" hidden={step === 'Tune and activate'}>
        <section class="card stack">
          {step === 'Learn' && taught ? (
            <Result
              key={teaching.version}
              taught={taught}
              busy={task.busy}
              onDrop={(names) => send('drop', { names })}
            />
          ) : (
            <Stage picture={picture} absent="No picture" bare>
              {picture && (
                <AreaLayer
                  size={picture}
                  boxes={area}
                  reference={reference}
                  onDrawn={step === 'Area' ? addBox : undefined}
                />
              )}
            </Stage>
          )}
        </section>
        <section class="card stack">
          <h2>{step}</h2>
          {step === 'Aim and focus' && <Aim exposure={exposure} />}
          {step === 'Area' && (
            <>
              <p>
                Drag over the picture to inspect only those rectangles. With none, all material in view is
                inspected, and its edge against a belt is found for you.
              </p>
              <label class="check">
                <input type="checkbox" checked={drawsPatch} onChange={() => setDrawsPatch(!drawsPatch)} />
                Draw a reference patch instead: a grey card that shows when the light changes
              </label>
              {picture && (
                <AreaForm
                  size={picture}
                  action={drawsPatch ? 'Set the patch' : 'Add rectangle'}
                  onAdd={addBox}
                />
              )}
              {reference && (
                <button onClick={() => send('reference', { box: null })}>Remove the reference patch</button>
              )}
              <button disabled={area.length === 0} onClick={() => send('area', { boxes: [] })}>
                {area.length > 0 ? `Clear ${counted(area.length, 'rectangle')}` : 'No rectangle is drawn'}
              </button>
              <EmptyBelt teaching={teaching} send={send} />
            </>
          )}
          {step === 'Dark and flat' && <References teaching={teaching} send={send} />}
          {step === 'Good material' && <GoodMaterial teaching={teaching} send={send} mode={mode} />}
          {step === 'Learn' && <Learning mode={mode} teaching={teaching} task={task} />}
          <Problem text={task.problem ?? teaching.problem} />
          <div class="row spread foot">
            <button class="quiet" onClick={() => setCancelling(true)}>
              Cancel teaching
            </button>
            {index + 1 < STEPS.length && (
              <button class="primary" disabled={!reachable(index + 1)} onClick={() => setIndex(index + 1)}>
                Next →
              </button>
            )}
          </div>
        </section>
      </div>
      {isCancelling && (
        <SignedDialog
          title="Cancel teaching?"
          action="Discard the frames"
          act={(fields) => post('teaching/cancel', fields)}
          onClose={() => setCancelling(false)}
        >
          <p>
            {nameOf(teaching.by)} began it on {timeOf(teaching.started_at)}.
          </p>
        </SignedDialog>
      )}
    </div>
  );
}

export function TeachView({ live }: { live: Live }) {
  return live.teaching ? <Steps live={live} teaching={live.teaching} /> : <Start live={live} />;
}
