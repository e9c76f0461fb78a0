/** Cabal emblems. Each has a distinct outline and symbol, so none depends on colour alone. */

const EMBLEMS = [
  // A compass rose on a roundel.
  {
    field: "M16 1.5a14.5 14.5 0 1 1 0 29 14.5 14.5 0 0 1 0-29z",
    device:
      "M16 4.5l2.7 8.8 8.8 2.7-8.8 2.7-2.7 8.8-2.7-8.8L4.5 16l8.8-2.7zM16 14a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  },
  // A tower on a shield.
  {
    field: "M3.5 2h25v14c0 7.5-6 12-12.5 15C9.5 28 3.5 23.5 3.5 16z",
    device:
      "M9.5 6.5h3V9h2V6.5h3V9h2V6.5h3V12l-2 1.5V23h-2.7v-3.5a1.8 1.8 0 0 0-3.6 0V23h-2.7v-9.5l-2-1.5z",
  },
  // A watching lens on a lozenge.
  {
    field: "M16 0l16 16-16 16L0 16z",
    device:
      "M16 9a7 7 0 1 1 0 14 7 7 0 0 1 0-14zM16 11.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM16 13.7a2.3 2.3 0 1 1 0 4.6 2.3 2.3 0 0 1 0-4.6z",
  },
  // A hammer on a square.
  {
    field:
      "M5 2.5h22A2.5 2.5 0 0 1 29.5 5v22a2.5 2.5 0 0 1-2.5 2.5H5A2.5 2.5 0 0 1 2.5 27V5A2.5 2.5 0 0 1 5 2.5z",
    device: "M16.5 6l10 10-4 4-3.7-3.7L9.3 26 6.5 23.2l9.6-9.6L12 9.5z",
  },
  // A flame on a triangle.
  {
    field: "M16 .5 32 29.5H0z",
    device:
      "M16.5 10c.3 5 5 6.5 5 11.5a5.5 5.5 0 0 1-11 0c0-2 1-3.3 2-4.5.3 1.3.8 2 1.5 2.3-.3-3.8.5-6.8 2.5-9.3z",
  },
] as const;

export const EMBLEM_COUNT = EMBLEMS.length;

export function Emblem({ colorIndex }: { colorIndex: number }) {
  const { field, device } = EMBLEMS[colorIndex % EMBLEM_COUNT] ?? EMBLEMS[0];
  return (
    <svg class={`emblem livery-${colorIndex % EMBLEM_COUNT}`} viewBox="0 0 32 32" aria-hidden>
      <path class="ground" d={field} />
      <path class="device" d={device} />
    </svg>
  );
}
