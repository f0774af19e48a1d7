import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import type { Frame } from '../imaging/frame.js';
import { LightDrift } from '../inspection/frame-checks/light-drift.js';
import { Inspector } from '../inspection/inspector.js';
import type { Model } from '../inspection/model.js';
import { connectRpc } from '../platform/rpc.js';

const port = parentPort as MessagePort;
let inspector: Inspector | undefined;
let drift: LightDrift;

function load(model: Model): void {
  // If the new model fails, nothing may be judged by the old one.
  inspector?.close();
  inspector = undefined;
  drift = new LightDrift(model);
  inspector = new Inspector(model, workerData as { threads: number });
}

/** A new `model` comes in the same call as its frame, so that no other can be loaded between them. */
function inspect(frame: Frame, model?: Model) {
  if (model) load(model);
  if (!inspector) throw new Error('The recipe could not be loaded.');
  const inspection = inspector.inspect(frame, drift.light);
  drift.observe(inspection);
  return inspection;
}

const functions = { load, inspect, ping: () => undefined };
export type InspectionFunctions = typeof functions;
connectRpc(port, (message) => port.postMessage(message), functions);
