import { anisotropy } from './anisotropy/index.js';
import { combined } from './combined/index.js';
import { eigenfilter } from './eigenfilter/index.js';

export const DETECTORS = { combined, eigenfilter, anisotropy };
export type Method = keyof typeof DETECTORS;
