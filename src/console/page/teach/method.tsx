import { useState } from 'preact/hooks';
import type { Methods } from '../../api.js';
import { useFetched } from '../client.js';
import { Field } from '../widgets/forms.js';

/** The choice of a detector, with a field for each of its options. */
export function MethodFields() {
  const { methods = [], options = [] } = useFetched<Methods>('methods').answer ?? {};
  const [chosen, setChosen] = useState<string>();
  return (
    <details class="stack">
      <summary>Method</summary>
      <select name="method" aria-label="Method" onChange={(event) => setChosen(event.currentTarget.value)}>
        {methods.map((method) => (
          <option>{method}</option>
        ))}
      </select>
      {options
        .filter(({ method }) => method === (chosen ?? methods[0]))
        .map(({ key, flag, description }) => (
          <Field key={key} label={`${flag.split(' ')[0].slice(2)}: ${description}`}>
            <input name={key} />
          </Field>
        ))}
    </details>
  );
}
