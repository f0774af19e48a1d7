import Mustache from 'mustache';
import { PLACE_CELL_PX } from '../../audit/summaries.js';
import type { FrameSize } from '../../imaging/frame.js';
import { formatPercent } from '../evaluation/summary.js';
import { HEADLINES, printablePage, timeOf } from '../printable.js';
import { nameOf, yieldOf } from '../wording.js';
import type { Production } from './report.js';

const MAX_ROWS = 200;
const MAX_LABELS = 8;

const STYLE = `
.bars { height: 150px; margin: 6px 0 22px 44px; width: calc(100% - 44px); overflow: visible; } .bars text { fill: #556070; }
.pass { fill: #2e9d5b; } .reject { fill: #c0202f; } .error { fill: #ffc53d; }
.places { max-height: 260px; } .places rect { fill: #c0202f; } .places .picture { fill: #e9eef6; } .places text { font-size: 22px; text-anchor: middle; }
`;

const table = (list: string, heads: string[], cells: string[], texts = 1) => {
  const row = (tag: string, items: string[]) =>
    `<tr>${items.map((item, index) => `<${tag}${index < texts ? ' class="text"' : ''}>${item}</${tag}>`).join('')}</tr>`;
  return `<div class="card">{{#${list}.length}}<table>${row('th', heads)}{{#${list}}}${row(
    'td',
    cells.map((cell) => `{{${cell}}}`),
  )}{{/${list}}}</table>{{/${list}.length}}{{^${list}}}<p>None.</p>{{/${list}}}</div>`;
};
const COUNTS = {
  heads: ['Parts', 'Rejects', 'Errors', 'Yield'],
  cells: ['parts', 'reject', 'error', 'yield'],
};

const TEMPLATE = printablePage(
  '{{title}}: Flawline report',
  STYLE,
  `
<p class="brand">Flawline production report</p>
<h1>{{title}}</h1>
<p>Station {{station}}, from {{since}} to {{until}}. {{filter}}</p>
${HEADLINES}

<h2>Yield over time</h2>
<p>Each bar is {{period_minutes}} min, from {{floor}} to 100%.
<span class="key" style="--colour: #2e9d5b">pass</span><span class="key" style="--colour: #c0202f">reject</span><span class="key" style="--colour: #ffc53d">error</span></p>
<div class="card"><svg class="bars" role="img" aria-label="Yield over time"><text x="-44" y="10">100%</text><text x="-44" y="100%">{{floor}}</text>
{{#bars}}<g><title>{{title}}</title>{{#segments}}<rect class="{{verdict}}" x="{{x}}" width="{{width}}" y="{{y}}" height="{{height}}"/>{{/segments}}{{#label}}<text x="{{x}}" y="100%" dy="16">{{.}}</text>{{/label}}</g>{{/bars}}
</svg></div>

<h2>Defects by kind and place</h2>
<p>Each rejected part counts once, by its worst defect.</p>
<div class="grid" style="grid-template-columns: repeat(auto-fit, minmax(300px, 1fr))">${table('defects', ['Kind', 'Parts'], ['kind', 'count'])}
{{#places.length}}<div class="card"><svg class="places" viewBox="0 0 {{size.width}} {{size.height}}" role="img" aria-label="Places in the picture"><rect class="picture" width="100%" height="100%"/>
{{#places}}<rect x="{{x}}" y="{{y}}" width="${PLACE_CELL_PX}" height="${PLACE_CELL_PX}" opacity="{{opacity}}"/><text x="{{x}}" y="{{y}}" dx="32" dy="40">{{count}}</text>{{/places}}</svg></div>{{/places.length}}</div>

<h2>Faults and downtime</h2>
<p>Parts that could not be judged, and the time in which the station was not ready.</p>
<div class="grid" style="grid-template-columns: repeat(auto-fit, minmax(300px, 1fr))">${table('faults', ['Fault', 'Parts'], ['reason', 'count'])}${table('downtime', ['State', 'Times', 'Duration'], ['state', 'count', 'duration'])}</div>

<h2>Recipes and lots</h2>
${table('recipes', ['Recipe', 'Hash', ...COUNTS.heads], ['recipe', 'recipe_hash', ...COUNTS.cells], 2)}
{{#lots.length}}<br>${table('lots', ['Lot', ...COUNTS.heads], ['lot', ...COUNTS.cells])}{{/lots.length}}

<h2>Changes</h2>
${table('changes', ['When', 'What', 'Who', 'Why'], ['at', 'what', 'by', 'why'], 4)}

<h2>Gaps in the log</h2>
${table('gaps', ['Missing'], ['text'])}
`,
);

const inWords = (code: string | null) => code?.replaceAll('_', ' ') ?? '';
const durationOf = (seconds: number) =>
  seconds < 100
    ? `${seconds.toFixed(1)} s`
    : seconds < 6000
      ? `${(seconds / 60).toFixed(1)} min`
      : `${(seconds / 3600).toFixed(1)} h`;

function headlinesOf(report: Production) {
  const { parts, reject, error, not_production, downtime } = report;
  const share = (count: number) => (parts > 0 ? `${formatPercent(count / parts)} of the parts` : 'none');
  return [
    { name: 'Yield', value: yieldOf(report), note: `${report.pass} passed` },
    { name: 'Parts', value: parts, note: `besides ${not_production} samples or in teaching` },
    { name: 'Rejects', value: reject, note: share(reject) },
    { name: 'Errors', value: error, note: share(error) },
    {
      name: 'Downtime',
      value: durationOf(downtime.reduce((sum, { seconds }) => sum + seconds, 0)),
      note: 'not ready, for any reason',
    },
  ];
}

function yieldChart({ periods, period_minutes }: Production) {
  const periodMs = 60_000 * period_minutes;
  const slots = Math.max(12, ((periods.at(-1)?.from ?? 0) - (periods.at(0)?.from ?? 0)) / periodMs + 1);
  const floor = [0.99, 0.9, 0.5].find((low) => periods.every((period) => (period.yield ?? 1) > low)) ?? 0;
  const percent = (fraction: number) => `${(100 * fraction).toFixed(2)}%`;
  const format = new Intl.DateTimeFormat(
    'en-GB',
    period_minutes < 240 ? { hour: '2-digit', minute: '2-digit' } : { day: 'numeric', month: 'short' },
  );
  const bars = periods.map((period) => {
    const slot = (period.from - periods[0].from) / periodMs;
    const heights = {
      error: period.error / period.parts / (1 - floor),
      reject: period.reject / period.parts / (1 - floor),
    };
    const stacked = [
      ['error', 0, heights.error],
      ['reject', heights.error, heights.reject],
      ['pass', heights.error + heights.reject, 1 - heights.error - heights.reject],
    ] as const;
    return {
      x: percent(slot / slots),
      width: percent(0.88 / slots),
      title: `${timeOf(period.from)}: ${yieldOf(period)} of ${period.parts}`,
      label: slot % Math.ceil(slots / MAX_LABELS) === 0 ? format.format(period.from) : null,
      segments: stacked.map(([verdict, y, height]) => ({
        verdict,
        y: percent(y),
        height: percent(Math.max(0, height)),
      })),
    };
  });
  return { bars, floor: `${100 * floor}%` };
}

/** `frameSize` is that of the pictures, if it is known. */
export function productionPage(report: Production, station: string, frameSize?: FrameSize | null): string {
  const { filter, places, changes, gaps, lots } = report;
  const reach = (side: 'x' | 'y') => Math.max(...places.map((place) => place[side] + PLACE_CELL_PX));
  const withYield = <Row extends { yield: number | null }>(rows: Row[]) =>
    rows.slice(0, MAX_ROWS).map((row) => ({ ...row, yield: yieldOf(row) }));
  const narrowing = Object.entries(filter).filter(
    ([name, value]) => value !== undefined && !['since', 'until', 'lot'].includes(name),
  );
  return Mustache.render(TEMPLATE, {
    ...report,
    ...yieldChart(report),
    ...{ station, since: timeOf(report.since), until: timeOf(report.until), headlines: headlinesOf(report) },
    title: filter.lot === undefined ? timeOf(report.since) : `Lot ${filter.lot}`,
    filter: narrowing.map(([name, value]) => `Only the ${name} ${String(value)}.`).join(' '),
    problems: [
      report.in_shadow &&
        'Some or all of these parts were judged in shadow mode, and the line got no verdict for them.',
      gaps.length > 0 && 'The log has gaps in this time, so the figures may be incomplete.',
      Math.max(changes.length, lots.length, gaps.length) > MAX_ROWS &&
        `A table shows at most ${MAX_ROWS} rows. JSON has all.`,
    ].filter(Boolean),
    size: frameSize ?? { width: reach('x'), height: reach('y') },
    places: places.map((place) => ({
      ...place,
      opacity: (0.1 + (0.55 * place.count) / places[0].count).toFixed(2),
    })),
    defects: report.defects.map(({ kind, count }) => ({ kind: inWords(kind), count })),
    faults: report.faults.map(({ reason, count }) => ({ reason: inWords(reason), count })),
    downtime: report.downtime.map(({ state, reason, count, seconds }) => ({
      state: reason ? `${state}: ${inWords(reason)}` : state,
      count,
      duration: durationOf(seconds),
    })),
    recipes: withYield(report.recipes),
    lots: withYield(lots.filter(({ lot }) => lot !== null)),
    changes: changes
      .slice(-MAX_ROWS)
      .map((change) => ({ ...change, at: timeOf(change.at), by: nameOf(change.by) })),
    gaps: gaps.slice(0, MAX_ROWS),
  });
}
