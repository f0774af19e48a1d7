import { useState } from 'preact/hooks';
import type { Defect, Verdict } from '../../../contract/verdict.js';
import type { Mark, PartDetail, Position } from '../../api.js';
import { post, useFetched, useTask } from '../client.js';
import { useIsEngineer } from '../shell/account.js';
import { Dialog } from '../widgets/dialog.js';
import { Facts, VerdictTag } from '../widgets/facts.js';
import { Form, Problem, Signature, type Fields } from '../widgets/forms.js';
import { HeatStage } from '../widgets/stage.js';
import { inWords, nameOf, reasonOf, rounded, timeOf } from '../words.js';

export const markName = (kind: Mark['kind'], verdict: Verdict) =>
  kind === 'defect' ? 'True defect' : verdict === 'pass' ? 'Known good' : 'False reject';

export const partPath = ({ boot_id, seq }: Position) => `parts/${boot_id}-${seq}`;

function sizeOf({ width, height, width_mm, height_mm }: Defect): string {
  return width_mm && height_mm
    ? `${rounded(width_mm)} × ${rounded(height_mm)} mm`
    : `${width} × ${height} px`;
}

function partOf({
  part_width,
  part_height,
  part_width_mm,
  part_height_mm,
  part_angle_deg,
}: PartDetail): string | null {
  if (!part_width) return null;
  const size = part_width_mm
    ? `${part_width_mm} × ${String(part_height_mm)} mm`
    : `${part_width} × ${String(part_height)} px`;
  return `${size}, at ${String(part_angle_deg)}°`;
}

function Marking({ part, onMarked }: { part: PartDetail; onMarked: () => void }) {
  const task = useTask();
  const isEngineer = useIsEngineer();
  const send = ({ kind, by, why }: Fields) =>
    task.run(() => post(`${partPath(part)}/mark`, { kind: kind || null, by, why }).then(onMarked));
  return (
    <Form onSend={send}>
      {part.mark && (
        <p class="notice">
          <strong>{markName(part.mark.kind, part.verdict)}</strong>, marked by {nameOf(part.mark.by)}:{' '}
          {part.mark.why}. {isEngineer && <a href="#tune">Let the recipe learn from it</a>}
        </p>
      )}
      <Signature />
      <Problem text={task.problem} />
      {/* Enter presses a form's first button, and must not choose a mark. */}
      <button hidden disabled />
      <div class="row">
        {part.verdict === 'reject' && part.mark?.kind !== 'good' && (
          <button name="kind" value="good" disabled={task.busy}>
            Mark false reject
          </button>
        )}
        {part.mark?.kind !== 'defect' && (
          <button name="kind" value="defect" disabled={task.busy}>
            Mark true defect
          </button>
        )}
        {part.mark && <button disabled={task.busy}>Remove mark</button>}
      </div>
    </Form>
  );
}

export function PartDialog(props: { part: Position; onClose: () => void; onMarked?: () => void }) {
  const [revision, setRevision] = useState(0);
  const { answer: part, problem } = useFetched<PartDetail>(partPath(props.part), revision);
  const marked = () => {
    setRevision(revision + 1);
    props.onMarked?.();
  };
  return (
    <Dialog wide title={part ? `Part ${part.part_id}` : 'Part'} onClose={props.onClose}>
      <Problem text={problem} />
      {part && (
        <div class="split">
          <div class="stack">
            <HeatStage picture={part.picture} absent="No picture was kept">
              <a href={`api/${partPath(part)}/frame.png`} download={`${part.boot_id}-${part.seq}.png`}>
                Save frame
              </a>
            </HeatStage>
          </div>
          <div class="stack">
            <Facts
              of={{
                Verdict: <VerdictTag verdict={part.verdict} />,
                Reason: reasonOf(part),
                Detail: part.detail,
                Size: part.defects.length > 0 ? sizeOf(part.defects[0]) : null,
                Defects: part.defect_count > 1 ? part.defect_count : null,
                Score: `${rounded(part.score)}, threshold ${rounded(part.threshold)}`,
                Part: partOf(part),
                'Colour difference': typeof part.delta_e === 'number' ? rounded(part.delta_e) : null,
                Time: timeOf(part.captured_at),
                Recipe: `${part.recipe} (${part.recipe_hash.slice(0, 8)})`,
                Lot: part.lot,
                'To the PLC': inWords(part.delivery) + (part.delivered_by ? ` by ${part.delivered_by}` : ''),
              }}
            />
            {part.picture && props.onMarked && (
              <Marking key={part.mark?.kind} part={part} onMarked={marked} />
            )}
          </div>
        </div>
      )}
    </Dialog>
  );
}
