import type { Live, Taught, Teaching } from '../../api.js';
import { post, type Task } from '../client.js';
import { Field, Form, Problem, Progress, type Fields } from '../widgets/forms.js';
import { counted, percent, rounded } from '../words.js';
import { MethodFields } from './method.js';

const TOLERANCES = {
  edgePx: 'Deepest chip or burr, in pixels (empty: from the good parts)',
  sizePx: 'Error of width and height, in pixels (empty: from the good parts)',
  deltaE: 'Colour difference, CIEDE2000 (empty: none)',
};

function Outcome({ taught, views }: { taught: Taught; views: number | null }) {
  return (
    <>
      {taught.fit_to_use ? (
        <p class="notice">
          <strong>{taught.answer}</strong>
        </p>
      ) : (
        <Problem text={taught.answer} />
      )}
      <Problem text={taught.warnings.join(' ')} />
      <p class="notice">
        {taught.expected_rate > taught.rate && 'No safe threshold meets that target on these frames. '}
        {views ? (
          <>
            Expected false alarms: <strong>{rounded(taught.expected_rate * views)} in 1,000 m</strong>, or in{' '}
            {rounded(100 * taught.expected_rate)}% of the views.
          </>
        ) : (
          <>
            Expected false rejects: <strong>{rounded(taught.false_rejects_per_hour)} an hour</strong>, or{' '}
            {rounded(100 * taught.expected_rate)}% of good parts.
          </>
        )}
        {taught.expected_rate < taught.supported_rate &&
          ` That is extrapolated: these frames show rates down to ${percent(taught.supported_rate, 1)}.`}
        {taught.more_frames > 0 &&
          ` It would take ${counted(taught.more_frames, 'more frame')} to settle ${taught.settled_rate > taught.expected_rate ? `${rounded(100 * taught.settled_rate)}%` : 'it'}.`}
      </p>
    </>
  );
}

export function Learning({ mode, teaching, task }: { mode: Live['mode']; teaching: Teaching; task: Task }) {
  const { training, taught, frames } = teaching;
  // Each mode's unit, and how many of it a rate of 1 is.
  const { label, key, scale } = {
    triggered: { label: 'False rejects, % of good parts', key: 'rate', scale: 100 },
    continuous: { label: 'False rejects an hour', key: 'per_hour', scale: teaching.parts_per_hour },
    web: { label: 'False alarms in 1,000 m', key: 'per_1000_m', scale: teaching.views_per_1000_m ?? 0 },
  }[mode];
  const learn = ({ aim, method, edgePx, sizePx, deltaE, ...options }: Fields) => {
    const methodOptions = Object.fromEntries(Object.entries(options).filter(([, text]) => text));
    const target = { [key]: Number(aim) / (key === 'rate' ? scale : 1) };
    const given = Object.entries({ edgePx, sizePx, deltaE }).filter(([, text]) => text);
    const tolerances = Object.fromEntries(given.map(([name, text]) => [name, Number(text)]));
    task.run(() => post('teaching/train', { ...target, ...tolerances, method, methodOptions }));
  };
  const aim = (taught?.rate ?? teaching.default_rate) * scale;
  // The form stays while it learns, and so keeps the choice of method.
  return (
    <>
      <p>Learns from {counted(frames.good, 'good frame')}. A lower aim misses more of the faint defects.</p>
      <Form onSend={learn}>
        <MethodFields />
        <details class="stack">
          <summary>Tolerances</summary>
          {Object.entries(TOLERANCES).map(([name, label]) => (
            <Field label={label}>
              <input name={name} type="number" step="any" min={0} />
            </Field>
          ))}
        </details>
        <div class="row">
          <Field label={label}>
            <input
              name="aim"
              type="number"
              required
              step="any"
              min={0.001}
              defaultValue={Number(aim.toPrecision(3))}
            />
          </Field>
          <button class={taught ? '' : 'primary'} disabled={task.busy || training !== null}>
            {taught ? 'Learn again' : 'Learn'}
          </button>
        </div>
      </Form>
      {training && (
        <>
          <Progress label={training.stage} {...training} />
          <div class="row">
            <button onClick={() => task.run(() => post('teaching/stop-learning'))}>Stop learning</button>
          </div>
        </>
      )}
      {taught && <Outcome taught={taught} views={teaching.views_per_1000_m} />}
    </>
  );
}
