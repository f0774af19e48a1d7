import { useState } from 'preact/hooks';
import type { Gallery, Live, Position, RecipeList } from '../../api.js';
import { useFetched } from '../client.js';
import { VerdictTag } from '../widgets/facts.js';
import { Field, Form, Problem, type Fields } from '../widgets/forms.js';
import { reasonOf, timeOf } from '../words.js';
import { MARK_NAMES, PartDialog, partPath } from './part-dialog.js';

function toQuery(fields: Fields): string {
  const query = new URLSearchParams();
  for (const [name, text] of Object.entries(fields)) {
    if (text) query.set(name, ['since', 'until'].includes(name) ? String(new Date(text).getTime()) : text);
  }
  return query.toString();
}

function Filters({ onSend }: { onSend: (fields: Fields) => void }) {
  const recipes = useFetched<RecipeList>('recipes').answer?.recipes ?? [];
  return (
    <Form class="card filters" onSend={onSend}>
      <Field label="Show">
        <select name="show">
          <option value="reject">Rejects</option>
          <option value="error">Errors</option>
          <option value="pass">Kept passes</option>
          <option value="marked">Marked</option>
        </select>
      </Field>
      <Field label="Kind">
        <select name="kind">
          <option value="">Any</option>
          <option value="crack">Crack</option>
          <option value="spot">Spot</option>
          <option value="area">Area</option>
        </select>
      </Field>
      <Field label="Recipe">
        <select name="recipe">
          <option value="">Any</option>
          {recipes.map(({ name }) => (
            <option value={name}>{name}</option>
          ))}
        </select>
      </Field>
      <Field label="Part id">
        <input name="part" />
      </Field>
      <Field label="From">
        <input name="since" type="datetime-local" />
      </Field>
      <Field label="To">
        <input name="until" type="datetime-local" />
      </Field>
      <button class="primary">Search</button>
    </Form>
  );
}

export function ReviewView({ live }: { live: Live }) {
  const [query, setQuery] = useState('show=reject');
  // Where each of the pages so far began.
  const [starts, setStarts] = useState<string[]>([]);
  const [revision, setRevision] = useState(0);
  const [opened, setOpened] = useState<Position>();
  const before = starts.length > 0 ? `&before=${starts[starts.length - 1]}` : '';
  const { answer, problem } = useFetched<Gallery>(`parts?${query}${before}`, revision);
  const next = answer?.next;

  const search = (fields: Fields) => {
    setQuery(toQuery(fields));
    setStarts([]);
    setRevision(revision + 1);
  };
  return (
    <div class="stack">
      <Filters onSend={search} />
      <Problem text={problem} />
      {answer?.parts.length === 0 && <p class="card muted">Nothing on record matches.</p>}
      <div class="gallery">
        {answer?.parts.map((part) => (
          <button class="tile" key={partPath(part)} onClick={() => setOpened(part)}>
            {part.kept ? (
              <img src={`api/${partPath(part)}/thumbnail`} alt="" loading="lazy" />
            ) : (
              <span class="blank">No picture kept</span>
            )}
            {part.mark && <span class="tag mark">{MARK_NAMES[part.mark.kind]}</span>}
            <span class="row spread">
              <strong>{reasonOf(part)}</strong> <VerdictTag verdict={part.verdict} />
            </span>
            <span>
              {part.part_id} · {part.recipe}
            </span>
            <span class="muted">{timeOf(part.captured_at)}</span>
          </button>
        ))}
      </div>
      <div class="row spread">
        <div class="row">
          <button disabled={starts.length === 0} onClick={() => setStarts(starts.slice(0, -1))}>
            ← Newer
          </button>
          <button disabled={!next} onClick={() => next && setStarts([...starts, next])}>
            Older →
          </button>
        </div>
        <a class="button" href={`api/parts.csv?${query}`} download={`${live.station}.csv`}>
          Export all that match (CSV)
        </a>
      </div>
      {opened && (
        <PartDialog
          part={opened}
          onClose={() => setOpened(undefined)}
          onMarked={() => setRevision(revision + 1)}
        />
      )}
    </div>
  );
}
