import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import { STATES } from '../contract/state.js';
import type { VerdictRecord } from '../contract/verdict-fields.js';
import type { Station } from '../station/station.js';

/** For Prometheus. Every series carries the station's name, since many stations share one server. */
export class Metrics {
  readonly registry = new Registry();
  private readonly verdicts = new Counter({
    name: 'flawline_verdicts_total',
    help: 'Parts, by verdict and reason.',
    labelNames: ['verdict', 'reason'],
    registers: [this.registry],
  });
  private readonly latency = new Histogram({
    name: 'flawline_latency_seconds',
    help: 'From capture or trigger to verdict.',
    buckets: [0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2],
    registers: [this.registry],
  });
  private readonly score = new Histogram({
    name: 'flawline_score_ratio',
    help: 'Scores, as a ratio to the threshold.',
    buckets: [0.25, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.25, 1.5, 2, 4],
    registers: [this.registry],
  });

  constructor(station: Station) {
    this.registry.setDefaultLabels({ station: station.setup.config.station });
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
    this.addGauge('flawline_state', "1 for the station's state.", ['state'], (gauge) => {
      for (const state of STATES) gauge.set({ state }, Number(state === station.state.state));
    });
    this.addGauge('flawline_warning', '1 for each warning that stands.', ['warning'], (gauge) => {
      for (const warning of station.state.warnings) gauge.set({ warning }, 1);
    });
    this.addGauge('flawline_recipe_info', 'The active recipe.', ['recipe', 'hash'], (gauge) => {
      const { recipe, recipe_hash: hash } = station.state;
      if (hash) gauge.set({ recipe, hash }, 1);
    });
    this.addGauge('flawline_broker_connected', '1 while verdicts can be sent.', [], (gauge) =>
      gauge.set(Number(station.isConnected)),
    );
  }

  count({ verdict, reason, latency_ms, score, threshold }: VerdictRecord): void {
    this.verdicts.inc({ verdict, reason });
    this.latency.observe(latency_ms / 1000);
    if (score !== null && threshold !== null) this.score.observe(score / threshold);
  }

  private addGauge(name: string, help: string, labelNames: string[], fill: (gauge: Gauge) => void): void {
    const collect = () => {
      gauge.reset();
      fill(gauge);
    };
    const gauge: Gauge = new Gauge({ name, help, labelNames, collect, registers: [this.registry] });
  }
}
