import type { FrameKind, Live, Teaching } from '../../api.js';
import { Field, Form, Progress } from '../widgets/forms.js';
import { counted } from '../words.js';

const REFERENCE_FRAMES = 16;
const PACES = {
  triggered: 'Each trigger records one frame.',
  continuous: 'Up to ten frames a second are recorded.',
  web: 'A frame is recorded each time the web has moved through the picture.',
};

interface RecordingProps {
  teaching: Teaching;
  send: (path: string, body?: object) => void;
}

function Recorder({ teaching: { frames, recording }, send, kind }: RecordingProps & { kind: FrameKind }) {
  if (recording?.kind === kind) {
    return (
      <>
        <div class="row">
          <Progress label="Recording" {...recording} />
          <button onClick={() => send('stop')}>Stop</button>
        </div>
        {recording.is_stalled && (
          <p class="notice warning">
            No frames are coming. Check the camera, and that the line runs and triggers.
          </p>
        )}
      </>
    );
  }
  return (
    <Form
      class="row"
      onSend={({ count }) => send('record', { kind, count: Number(count ?? REFERENCE_FRAMES) })}
    >
      {kind === 'good' && (
        <Field label="Frames">
          <input name="count" type="number" required min={10} max={2000} defaultValue={200} />
        </Field>
      )}
      <button class={kind === 'good' && frames.good === 0 ? 'primary' : ''} disabled={recording !== null}>
        {frames[kind] > 0 ? 'Record more' : `Record ${kind} frames`}
      </button>
      {frames[kind] > 0 && (
        <button type="button" disabled={recording !== null} onClick={() => send('discard', { kind })}>
          Discard {counted(frames[kind], 'frame')}
        </button>
      )}
    </Form>
  );
}

export function References(props: RecordingProps) {
  return (
    <>
      <p>Optional. Without these, uneven light and dead pixels are learnt from the good material.</p>
      <h3>Dark: cover the lens</h3>
      <Recorder {...props} kind="dark" />
      <h3>Flat: show a blank, even sheet</h3>
      <Recorder {...props} kind="flat" />
    </>
  );
}

export function EmptyBelt(props: RecordingProps) {
  return (
    <>
      <h3>Empty belt</h3>
      <p>Optional. If the belt has a texture or looks like the parts, run it empty and record it.</p>
      <Recorder {...props} kind="empty" />
    </>
  );
}

export function GoodMaterial({ mode, ...props }: RecordingProps & { mode: Live['mode'] }) {
  return (
    <>
      <p>
        Run good material, with all its usual variety, at the line's speed. {PACES[mode]} More frames give a
        surer threshold.
      </p>
      <Recorder {...props} kind="good" />
    </>
  );
}
