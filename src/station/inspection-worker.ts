import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import type { Config } from '../config/schema.js';
import type { Frame } from '../imaging/frame.js';
import { Inspector } from '../inspection/inspector.js';
import type { Model } from '../inspection/model.js';
import { connectRpc } from '../platform/rpc.js';
import { OverlapWatch } from '../web/travel/overlap-watch.js';
import { Viewer, type DirtOrder } from '../web/viewer.js';

export type WorkerSetup = Pick<Config, 'threads' | 'mode' | 'web'>;

const port = parentPort as MessagePort;
const { threads, mode, web } = workerData as WorkerSetup;
const viewer = web && new Viewer(web);
let inspector: Inspector | undefined;
let overlap: OverlapWatch | undefined;

function load(model: Model): void {
  // If the new model fails, nothing may be judged by the old one.
  inspector?.close();
  inspector = undefined;
  overlap = mode === 'continuous' ? new OverlapWatch() : undefined;
  inspector = new Inspector(model, { threads });
}

/** A new `model` comes in the same call as its frame, so that no other can be loaded between them. */
function inspect(frame: Frame, model?: Model, dirt?: DirtOrder) {
  if (model) load(model);
  if (!inspector) throw new Error('The recipe could not be loaded.');
  const { inspection, sight } =
    viewer && dirt
      ? viewer.inspect(frame, inspector, dirt)
      : { inspection: inspector.inspect(frame), sight: undefined };
  return { inspection, sight, followsGap: inspection.score !== null && overlap?.hasGap(frame) };
}

const functions = { load, inspect, locate: (frame: Frame) => viewer?.locate(frame), ping: () => undefined };
export type InspectionFunctions = typeof functions;
connectRpc(port, (message) => port.postMessage(message), functions);
