/* The register map. The server, the simulated PLC, the console and the manual all follow from this table. */

const word = (address: number, meaning: string) => ({ address, words: 1, meaning });
/** The high word comes first. */
const long = (address: number, meaning: string) => ({ address, words: 2, meaning });

/** The PLC writes those below `FIRST_READ_ONLY`. */
export const REGISTERS = {
  part_id: long(0, 'A new value other than 0 is a trigger.'),
  taken_id: long(2, 'The id of the result that the PLC has taken. The next result then shows.'),
  set_recipe: word(4, 'A new value other than 0 asks for that recipe.'),
  set_pause: word(5, 'A change to 0 resumes, and one to any other value pauses.'),
  set_lot: long(6, 'A new value is the lot. 0 ends it.'),
  set_roll: long(8, 'A new value other than 0 starts that roll.'),
  encoder: long(10, "The encoder's count. Write it ten times a second or more, also when it stays the same."),

  state: word(100, '0 starting, 1 ready, 2 idle, 3 teaching, 4 fault.'),
  heartbeat: word(101, 'Rises each second, and stops when the inspection is stuck.'),
  result_id: long(
    102,
    'The id of the oldest result not yet taken, or 0. In continuous and web mode, its `seq`.',
  ),
  verdict: word(104, '0 none, 1 pass, 2 reject, 3 error.'),
  reason: word(105, 'Its reason, as a code.'),
  age_ms: word(106, "From the trigger's arrival, or the capture, until this read."),
  score_percent: word(107, 'Its score, in per cent of the threshold.'),
  defect_count: word(108, 'How many defects were found.'),
  defect_kind: word(
    109,
    'Of the worst one: 0 none, 1 crack, 2 spot, 3 area, 4 chip, 5 burr, 6 missing hole, 7 size.',
  ),
  defect_x: word(110, 'The left edge of its box in pixels.'),
  defect_y: word(111, 'The top edge.'),
  defect_width: word(112, 'The width.'),
  defect_height: word(113, 'The height.'),
  result_recipe: word(114, 'The number of the recipe that judged the part, or 0.'),
  waiting: word(115, 'How many results wait, with this one.'),
  seq: long(116, "With `boot_id`, the result's place in the log."),
  boot_id: long(118, 'Rises with each start of the station.'),

  state_reason: word(120, "The state's reason, as a code."),
  request: word(121, 'Of the last change of recipe, pause, lot or roll: 0 done, 1 under way, 2 failed.'),
  warnings: long(122, 'One bit for each warning.'),
  recipe: word(124, "The active recipe's number; 0 if there is none, or it has no number."),
  paused: word(125, '1 while paused.'),
  lot: long(126, 'The lot, or 0 if it is no number.'),
  passes: word(128, 'Counts the passes since the start.'),
  rejects: word(129, 'Counts the rejects.'),
  errors: word(130, 'Counts the errors.'),
  shadow: word(131, '1 in shadow mode, in which no result shows and nothing is counted.'),

  roll: long(140, 'The running roll, or 0 if its name is no number.'),
  marks: word(142, 'Rises as a defect reaches the marker.'),
  stops: word(143, 'Rises when a rule stops the line.'),
  stop_rule: word(144, 'The last one: 1 length, 2 points.'),
  gaps: word(145, 'Rises when a gap ends.'),
  web_defect_id: long(146, "The roll's last defect to be announced or to end."),
  web_position_mm: long(148, 'Its position on the roll.'),
  web_length_mm: long(150, 'Its length.'),
  web_across_mm: word(152, "Its distance from the web's edge."),
  web_width_mm: word(153, 'Its width.'),

  test_address: word(190, 'Always 190. If it reads 0, add 1 to every address; if 4660, take 1 off.'),
  test_order: long(
    191,
    'Always 305419896, or 12345678 in hexadecimal. If it reads 1450709556, swap the words.',
  ),
};

export type RegisterName = keyof typeof REGISTERS;
export type RegisterValues = Partial<Record<RegisterName, number>>;

export const FIRST_READ_ONLY = 100;
/** Those below this that the table does not name read as 0. */
export const REGISTER_COUNT = 200;
export const TEST_VALUES = { test_address: 190, test_order: 0x12345678 };

export const REGISTER_LIST = Object.entries(REGISTERS).map(([name, register]) => ({
  name: name as RegisterName,
  ...register,
  label: register.words === 1 ? String(register.address) : `${register.address}, ${register.address + 1}`,
}));

/** Writes values into the image of all registers. One that is too large for its register wraps. */
export function encode(image: Uint16Array, values: RegisterValues): void {
  for (const [name, value] of Object.entries(values)) {
    const { address, words } = REGISTERS[name as RegisterName];
    if (words === 2) image[address] = value >>> 16;
    image[address + words - 1] = value;
  }
}

/** The registers that lie whole in a block of words that starts at `first`. */
export function decode(first: number, block: ArrayLike<number>): RegisterValues {
  const values: RegisterValues = {};
  for (const { name, address, words } of REGISTER_LIST) {
    const at = address - first;
    if (at >= 0 && at + words <= block.length)
      values[name] = words === 2 ? block[at] * 65_536 + block[at + 1] : block[at];
  }
  return values;
}
