import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { CLEAR_RATIO, COLOURS, HOT_RATIO, rgb } from '../../../imaging/heat.js';
import type { Picture } from '../../api.js';
import { percent } from '../words.js';

interface StageProps {
  picture: Picture | null | undefined;
  /** Shown while there is no picture. */
  absent: string;
  /** Leaves out heat map and boxes. */
  bare?: boolean;
  children?: ComponentChildren;
}

/** A frame with its heat map and defects. `children` lie exactly over the frame. */
export function Stage({ picture, absent, bare, children }: StageProps) {
  if (!picture) return <div class="stage empty">{absent}</div>;
  const { photo, width, height, heat, defects } = picture;
  return (
    <div class="stage">
      <div class="frame" style={{ '--aspect': width / height }}>
        <img src={photo} alt="What the camera saw" decoding="sync" />
        {heat && !bare && (
          <img
            src={heat.image}
            alt="Heat map"
            decoding="sync"
            style={{ width: percent(heat.widthPx / width, 3), height: percent(heat.heightPx / height, 3) }}
          />
        )}
        <svg viewBox={`0 0 ${width} ${height}`} stroke={rgb(COLOURS.outline)}>
          {!bare && defects.map((box) => <rect x={box.x} y={box.y} width={box.width} height={box.height} />)}
        </svg>
        {children}
      </div>
    </div>
  );
}

function HeatLegend() {
  const threshold = percent((1 - CLEAR_RATIO) / (HOT_RATIO - CLEAR_RATIO));
  const scale = `linear-gradient(90deg, transparent, ${rgb(COLOURS.warm)} ${threshold}, ${rgb(COLOURS.hot)})`;
  return (
    <div class="legend">
      <span>
        Good <i class="scale" style={{ backgroundImage: scale }} /> {HOT_RATIO} × threshold
      </span>
      <span>
        <i style={{ border: `2px solid ${rgb(COLOURS.outline)}` }} /> Defect
      </span>
      <span>
        <i style={{ backgroundColor: rgb(COLOURS.unseen) }} /> Not inspected
      </span>
    </div>
  );
}

/** A stage with the heat map's legend and switch. `children` stand beside them. */
export function HeatStage({ picture, absent, children }: Omit<StageProps, 'bare'>) {
  const [bare, setBare] = useState(false);
  return (
    <>
      <Stage picture={picture} absent={absent} bare={bare} />
      {picture && (
        <div class="row spread">
          <HeatLegend />
          <label class="check">
            <input type="checkbox" checked={!bare} onChange={() => setBare(!bare)} /> Heat map
          </label>
          {children}
        </div>
      )}
    </>
  );
}
