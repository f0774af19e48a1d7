import type { TargetedPointerEvent } from 'preact';
import { useState } from 'preact/hooks';
import type { Box, FrameSize } from '../../../imaging/frame.js';
import { Field, Form } from '../widgets/forms.js';

/** Anything shorter is a slip of the finger. */
const MIN_DRAG_PX = 8;

type Point = [x: number, y: number];

const between = ([x1, y1]: Point, [x2, y2]: Point): Box => ({
  x: Math.min(x1, x2),
  y: Math.min(y1, y2),
  width: Math.abs(x2 - x1),
  height: Math.abs(y2 - y1),
});

/** Shows the inspected rectangles and the reference patch over a frame and, with `onDrawn`, lets a finger or mouse add one. */
export function AreaLayer(props: {
  size: FrameSize;
  boxes: Box[];
  reference: Box | null;
  onDrawn?: (box: Box) => void;
}) {
  const { size, boxes, reference, onDrawn } = props;
  const [drag, setDrag] = useState<[Point, Point]>();
  const pointOf = ({ currentTarget, clientX, clientY }: TargetedPointerEvent<SVGSVGElement>): Point => {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    const toPx = (ratio: number, sizePx: number) => Math.round(Math.min(Math.max(ratio, 0), 1) * sizePx);
    return [toPx((clientX - left) / width, size.width), toPx((clientY - top) / height, size.height)];
  };
  return (
    <svg
      class={`area ${onDrawn ? 'drawing' : ''}`}
      viewBox={`0 0 ${size.width} ${size.height}`}
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        if (onDrawn) setDrag([pointOf(event), pointOf(event)]);
      }}
      onPointerMove={(event) => drag && setDrag([drag[0], pointOf(event)])}
      onPointerUp={(event) => {
        const box = drag && between(drag[0], pointOf(event));
        if (box && Math.max(box.width, box.height) >= MIN_DRAG_PX) onDrawn?.(box);
        setDrag(undefined);
      }}
    >
      {[...boxes, ...(drag ? [between(...drag)] : [])].map((box) => (
        <rect {...box} />
      ))}
      {reference && <rect class="reference" {...reference} />}
    </svg>
  );
}

/** The same as a drag, by keyboard. */
export function AreaForm({
  size,
  action,
  onAdd,
}: {
  size: FrameSize;
  action: string;
  onAdd: (box: Box) => void;
}) {
  const fields = [
    ['x', 'Left', 0, 0],
    ['y', 'Top', 0, 0],
    ['width', 'Width', 1, size.width],
    ['height', 'Height', 1, size.height],
  ] as const;
  return (
    <Form
      class="row"
      onSend={({ x, y, width, height }) =>
        onAdd({ x: Number(x), y: Number(y), width: Number(width), height: Number(height) })
      }
    >
      {fields.map(([name, label, min, initial]) => (
        <Field label={label}>
          <input name={name} type="number" required min={min} defaultValue={initial} />
        </Field>
      ))}
      <button>{action}</button>
    </Form>
  );
}
