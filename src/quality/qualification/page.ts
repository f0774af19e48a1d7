import Mustache from 'mustache';
import type { Proportion } from '../evaluation/proportion.js';
import { formatInterval, formatPercent, formatScore } from '../evaluation/summary.js';
import { HEADLINES, printablePage, timeOf } from '../printable.js';
import { nameOf } from '../wording.js';
import { isWrong } from './criteria.js';
import { bySample, type Qualification } from './qualification.js';

const SOURCES = {
  camera: 'The samples went past the camera. Latency runs from the capture or the trigger to the verdict.',
  files: 'The samples are files. Latency is the inspection alone, on one thread.',
  both: 'Some samples went past the camera, and some are files.',
};

const STYLE = `
.pictures { grid-template-columns: repeat(auto-fill, minmax(112px, 1fr)); gap: 6px; }
.pictures .card { padding: 6px; }
.pictures img { display: block; width: 100%; aspect-ratio: 1; object-fit: contain; image-rendering: pixelated; }
.wide { grid-template-columns: repeat(auto-fill, minmax(220px, 1fr)); } .wide img { aspect-ratio: auto; image-rendering: auto; }
.signature { margin-top: 48px; }
`;

const TEMPLATE = printablePage(
  '{{recipe}}: Flawline {{form}}',
  STYLE,
  `
<p class="brand">Flawline {{form}}</p>
<h1>{{recipe}}</h1>
<p>Recipe hash {{recipe_hash}}, threshold {{threshold}}. Run by {{by}}{{#station}} on the station {{.}}{{/station}}, {{time}}.<br>
{{method}} A sample counts as misjudged if any of its showings is. Intervals are exact, at 95%.</p>
${HEADLINES}

{{#misjudged.length}}<h2>Misjudged</h2>
<div class="grid pictures wide">{{#misjudged}}<figure class="card"><img src="{{picture}}" alt=""><b>{{sample}}</b><p>{{#defective}}Defective{{/defective}}{{^defective}}Good{{/defective}}, and got {{verdict}} ({{reason}}).</p></figure>{{/misjudged}}</div>{{/misjudged.length}}

{{#limits.length}}<h2>Detection limits</h2>
<p>The smallest defects, painted on the good samples, that are caught nine times in ten.</p>
<div class="grid pictures">{{#limits}}<figure class="card">{{#picture}}<img src="{{.}}" alt="">{{/picture}}<b>{{size}}</b><p>{{kind}}, {{contrast}} contrast</p></figure>{{/limits}}</div>{{/limits.length}}

<h2>Samples</h2>
<div class="card"><table><tr><th>Sample</th><th>Known as</th><th>Shown</th><th>Passed</th><th>Scores</th><th>Judged</th></tr>
{{#samples}}<tr><td>{{sample}}</td><td>{{known}}</td><td>{{shown}}</td><td>{{passes}}</td><td>{{scores}}</td><td class="{{#wrong}}rejected{{/wrong}}">{{#wrong}}wrongly{{/wrong}}{{^wrong}}rightly{{/wrong}}</td></tr>{{/samples}}
</table></div>
<p class="signature">Approved by: ______________________________ Date: ______________</p>
`,
);

export function headlinesOf({
  passed,
  misses,
  false_rejects,
  max_false_reject_rate,
  repeatability,
  latency_ms,
  source,
  station,
}: Qualification) {
  const rate = (name: string, counted: Proportion | null) => ({
    name,
    value: counted ? `${counted.count} of ${counted.total}` : '–',
    note: counted ? `${formatPercent(counted.rate)}; interval ${formatInterval(counted)}` : '',
  });
  const repeats =
    source === 'files' && station === null
      ? 'with 3% more and less light and fresh noise'
      : 'when shown again';
  return [
    {
      name: 'Result',
      value: passed ? 'passed' : 'failed',
      style: passed ? 'accepted' : 'rejected',
      note: `No miss is allowed, and ${formatPercent(max_false_reject_rate)} false rejects`,
    },
    rate('Misses', misses),
    rate('False rejects', false_rejects),
    {
      ...rate('Repeatability', repeatability?.same_verdict ?? null),
      note: repeatability
        ? `keep their verdict ${repeats}; scores spread by ${formatPercent(repeatability.median_score_spread)}`
        : 'No sample was shown twice',
    },
    {
      name: 'Latency',
      value: latency_ms ? `${latency_ms.median.toFixed(1)} ms` : '–',
      note: latency_ms ? `at the median; ${latency_ms.p99.toFixed(1)} ms at p99` : '',
    },
  ];
}

export function qualificationPage(result: Qualification): string {
  return Mustache.render(TEMPLATE, {
    ...result,
    by: nameOf(result.by),
    threshold: formatScore(result.threshold),
    time: timeOf(result.at),
    method: SOURCES[result.source],
    headlines: headlinesOf(result),
    problems: result.failures,
    limits: result.detection_limits.map(({ kind, contrast, size_px, size_mm, picture }) => ({
      ...{ kind, picture, contrast: `${Math.round(100 * Math.abs(contrast))}%` },
      size: size_px === null ? 'none' : size_mm ? `${size_mm} mm` : `${size_px} px`,
    })),
    samples: bySample(result.showings).map((group) => {
      const scores = group
        .flatMap(({ score }) => score ?? [])
        .sort((a, b) => a - b)
        .map(formatScore);
      return {
        sample: group[0].sample,
        known: group[0].defective ? 'defective' : 'good',
        shown: group.length,
        passes: group.filter(({ verdict }) => verdict === 'pass').length,
        scores: [...new Set([scores.at(0), scores.at(-1)])].join(' to ') || group[0].reason,
        wrong: group.some(isWrong),
      };
    }),
  });
}
