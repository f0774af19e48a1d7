import type { Production } from '../../api.js';
import { queryOf, useFetched, useKept } from '../client.js';
import { Facts } from '../widgets/facts.js';
import { Field, Form, Problem, type Fields } from '../widgets/forms.js';
import { epochMsOf, inWords, timeOf, yieldOf } from '../words.js';

const SHIFT_MS = 8 * 3600_000;

/** As a field of the type datetime-local has it. */
const localTime = (epochMs: number) =>
  new Date(epochMs - 60_000 * new Date(epochMs).getTimezoneOffset()).toISOString().slice(0, 16);

function Summary({ report }: { report: Production }) {
  const { since, until, parts, reject, error, downtime, changes, gaps, defects, faults } = report;
  const listed = (counts: [string | null, number][]) =>
    counts.map(([name, count]) => `${inWords(name ?? '')} ${count.toLocaleString()}`).join(', ') || 'None';
  return (
    <>
      <h2>
        {timeOf(since)} to {timeOf(until)}
      </h2>
      <div class="figures">
        <Facts
          of={{
            Yield: yieldOf(report),
            Parts: parts.toLocaleString(),
            'Downtime, min': (downtime.reduce((sum, { seconds }) => sum + seconds, 0) / 60).toFixed(1),
            Rejects: reject.toLocaleString(),
            Errors: error.toLocaleString(),
            Changes: changes.length,
          }}
        />
      </div>
      <Facts
        of={{
          Defects: listed(defects.map(({ kind, count }) => [kind, count])),
          Faults: listed(faults.map(({ reason, count }) => [reason, count])),
          'Gaps in the log': gaps.length,
        }}
      />
    </>
  );
}

export function ReportsView() {
  const [fields, setFields] = useKept<Fields>('report', { since: localTime(Date.now() - SHIFT_MS) });
  const { lot } = fields;
  const query = queryOf(lot ? { lot } : { since: epochMsOf(fields.since), until: epochMsOf(fields.until) });
  const { answer: report, problem } = useFetched<Production>(`report?${query}`);
  return (
    <div class="stack">
      <Form class="card filters" onSend={setFields} onEdit={setFields}>
        <Field label="From">
          <input name="since" type="datetime-local" defaultValue={fields.since} />
        </Field>
        <Field label="To, or until now">
          <input name="until" type="datetime-local" defaultValue={fields.until} />
        </Field>
        <Field label="Or a whole lot">
          <input name="lot" defaultValue={lot} />
        </Field>
        <a class="button" href={`api/report.html?${query}`} target="_blank">
          Open the full report
        </a>
      </Form>
      <Problem text={problem} />
      {report && (
        <section class="card stack">
          <Summary report={report} />
        </section>
      )}
    </div>
  );
}
