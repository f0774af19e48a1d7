import { useState } from 'preact/hooks';
import type { Position, Proposal } from '../../api.js';
import { post, useTask } from '../client.js';
import { markName, PartDialog, partPath } from '../review/part-dialog.js';
import { useIsEngineer } from '../shell/account.js';
import { Dialog } from '../widgets/dialog.js';
import { VerdictTag } from '../widgets/facts.js';
import { Form, Problem, Signature, type Fields } from '../widgets/forms.js';
import { counted, percent } from '../words.js';

interface ProposalProps {
  proposal: Proposal;
  onClose: () => void;
  onActivated: () => void;
}

/** What a change would do to the kept frames, and the signature that makes it take effect. */
export function ProposalDialog({ proposal, onClose, onActivated }: ProposalProps) {
  const { id, recipe, summary, checked, changes, known_defects, lost_defects, passed_defects, unreadable } =
    proposal;
  const [opened, setOpened] = useState<Position>();
  const task = useTask();
  const losses = [
    lost_defects > 0 && `${counted(lost_defects, 'known defect')}, caught until now, would pass`,
    proposal.lost_sensitivity &&
      `some painted test defects would score ${percent(proposal.lost_sensitivity)} lower`,
    proposal.unfit && 'the recipe is not fit to use',
  ].filter(Boolean);
  const needsEngineer = !useIsEngineer() && losses.length > 0;
  const activate = ({ by, why, override }: Fields) =>
    task.run(() => post('activate', { id, by, why, override: override === 'on' }).then(onActivated));
  return (
    <>
      <Dialog title={`Activate ${recipe}?`} onClose={onClose}>
        <Form onSend={activate}>
          <p>
            {summary}{' '}
            {checked > 0
              ? `Of ${counted(checked, 'kept frame')}, ${changes.length || 'none'} would change verdict.`
              : 'There are no kept frames to try it on.'}
          </p>
          {changes.length > 0 && (
            <div class="gallery small">
              {changes.map((change) => (
                <button type="button" class="tile" onClick={() => setOpened(change)}>
                  <img src={`api/${partPath(change)}/thumbnail`} alt="" loading="lazy" />
                  {change.mark && <span class="tag mark">{markName(change.mark, change.before)}</span>}
                  <span>{change.part_id}</span>
                  <span>
                    <VerdictTag verdict={change.before} /> → <VerdictTag verdict={change.after} />
                  </span>
                </button>
              ))}
            </div>
          )}
          <div class={`notice ${passed_defects.length > 0 ? 'bad' : ''}`}>
            {known_defects > 0
              ? `It catches ${known_defects - passed_defects.length} of ${counted(known_defects, 'known defect')}.`
              : 'No true defects are marked yet, so none was checked.'}
            {passed_defects.length > 0 && ' These pass: '}
            {passed_defects.map((part) => (
              <button type="button" onClick={() => setOpened(part)}>
                {part.part_id}
              </button>
            ))}
          </div>
          {unreadable.length > 0 && (
            <p class="notice warning">Unreadable, and so not tried: {unreadable.join(', ')}.</p>
          )}
          {proposal.lost_sensitivity && (
            <p class="notice warning">
              A part that is marked as a false reject may show a real defect. Look at each again.
            </p>
          )}
          {losses.length > 0 && (
            <label class="notice bad check">
              <input type="checkbox" name="override" required disabled={needsEngineer} />
              {needsEngineer ? 'Only an engineer can accept' : 'Override: I accept'} that{' '}
              {losses.join(', and that ')}.
            </label>
          )}
          <Signature />
          <Problem text={task.problem} />
          <div class="row end">
            <button type="button" onClick={onClose}>
              Cancel
            </button>
            <button class="primary" disabled={task.busy || needsEngineer}>
              Activate
            </button>
          </div>
        </Form>
      </Dialog>
      {opened && <PartDialog part={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}
