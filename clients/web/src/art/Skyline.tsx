import { useMemo } from "preact/hooks";

import { type Drawing, LANDMARKS, drawStars, drawStreet } from "./buildings";

function Layer({
  drawing,
  depth,
  transform,
}: {
  drawing?: Drawing;
  depth: string;
  transform: string;
}) {
  return (
    <g class={depth} transform={transform}>
      <path d={drawing?.walls} />
      <path class="lights" d={drawing?.lights} />
    </g>
  );
}

/** A sector's skyline. `sectorIndex`, its index in the pack, selects the landmark. */
export function Skyline({ id, sectorIndex }: { id: string; sectorIndex: number }) {
  return useMemo(
    () => (
      <svg class="skyline" viewBox="0 0 420 100" preserveAspectRatio="xMaxYMax slice" aria-hidden>
        <path class="stars" d={drawStars(id, 22, 420, 55)} />
        <circle
          class="moon"
          cx={318 + ((sectorIndex * 29) % 70)}
          cy={40 + ((sectorIndex * 7) % 12)}
          r="25"
        />
        <Layer
          drawing={drawStreet(`${id} far`, 420, 26)}
          depth="far"
          transform="translate(0 100)"
        />
        <Layer
          drawing={LANDMARKS[sectorIndex % LANDMARKS.length]}
          depth="middle"
          transform="translate(350 100)"
        />
        <Layer drawing={drawStreet(id, 420, 13)} depth="near" transform="translate(0 101)" />
      </svg>
    ),
    [id, sectorIndex],
  );
}

const ARCHES = Array.from({ length: 13 }, (_, arch) => arch * 128 - 32);
const BRIDGE = `M0 332h1600v68H0z${ARCHES.map((x) => `M${x + 14} 400v-14a50 40 0 0 1 100 0v14z`).join("")}`;
const LANDMARK_POSITIONS = [
  [2, 130, 1.9],
  [5, 960, 1.9],
  [3, 400, 2],
  [1, 680, 2.2],
  [0, 1290, 3.1],
] as const;

/** The whole city by night, from the river. */
export function Panorama() {
  return useMemo(
    () => (
      <svg class="panorama" viewBox="0 0 1600 460" preserveAspectRatio="xMaxYMax slice" aria-hidden>
        <path class="stars" d={drawStars("night", 70, 1600, 240)} />
        <circle class="halo" cx="1235" cy="150" r="140" />
        <circle class="moon" cx="1235" cy="150" r="104" />
        <Layer
          drawing={drawStreet("hills", 800, 40)}
          depth="far"
          transform="translate(0 340) scale(2)"
        />
        {LANDMARK_POSITIONS.map(([landmark, x, scale]) => (
          <Layer
            key={x}
            drawing={LANDMARKS[landmark]}
            depth="middle"
            transform={`translate(${x} 330) scale(${scale})`}
          />
        ))}
        <Layer
          drawing={drawStreet("quay", 800, 20)}
          depth="near"
          transform="translate(0 345) scale(2)"
        />
        <path class="river" d="M0 344h1600v116H0z" />
        <path class="bridge" d={BRIDGE} />
        {ARCHES.map((x) => (
          <g key={x} transform={`translate(${x} 332)`}>
            <circle class="halo" cy="-26" r="13" />
            <path class="bridge" d="M-6 0v-6h5v-17h2v17h5v6z" />
            <path class="lights" d="M-2.5 -22l-1.5-7 4-3 4 3-1.5 7z" />
            <path class="ripples" d="M-12 78h24M-7 87h17M-11 96h15M-3 106h9M-5 116h6" />
          </g>
        ))}
      </svg>
    ),
    [],
  );
}
