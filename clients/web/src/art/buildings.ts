/** Silhouettes as SVG paths. The ground is y = 0, and heights go up from it. */

const drawBox = (x: number, width: number, height: number, base = 0) =>
  `M${x} ${-base}v${base - height}h${width}v${height - base}z`;

const drawGable = (x: number, width: number, base: number, rise: number) =>
  `M${x} ${-base}l${width / 2} ${-rise}l${width / 2} ${rise}z`;

const drawHall = (x: number, width: number, height: number, roof: number) =>
  `M${x} 0v${-height}l${roof * 0.6} ${-roof}h${width - roof * 1.2}l${roof * 0.6} ${roof}V0z`;

const drawGothicTower = (x: number, width: number, height: number, spire: number) =>
  drawBox(x, width, height) +
  drawGable(x + 1, width - 2, height, spire) +
  drawGable(x - 1.5, 4, height - 1, spire * 0.5) +
  drawGable(x + width - 2.5, 4, height - 1, spire * 0.5);

function drawBaroqueTower(x: number, width: number, height: number): string {
  const half = width / 2;
  const bulb = `M${x} ${-height}c-3 ${-half} ${half - 1} ${-half} ${half} ${-width * 1.2}c1 ${width * 1.2 - half} ${half + 3} ${width * 1.2 - half} ${half} ${width * 1.2}z`;
  return (
    drawBox(x, width, height) + bulb + drawGable(x + half - 1.2, 2.4, height + half, width * 1.6)
  );
}

const drawDome = (x: number, width: number, height: number) =>
  drawBox(x, width, height) +
  `M${x - 1} ${-height}a${width / 2 + 1} ${width * 0.6} 0 0 1 ${width + 2} 0z` +
  drawBaroqueTower(x + width / 2 - 3, 6, height + width * 0.6 + 5);

const drawChimney = (x: number, height: number) =>
  `M${x} 0l2 ${-height}h4l2 ${height}z${drawBox(x + 1, 6, height, height - 3)}`;

const drawCrane = (x: number, height: number, reach: number) =>
  `M${x - 7} 0l5 ${-height}h5l5 ${height}h-3l-4.5 ${-height * 0.7}l-4.5 ${height * 0.7}z` +
  drawBox(x - 6, 13, height + 6, height - 2) +
  `M${x} ${-height - 1}l${reach} -24l1 2l${-reach} 27z` +
  drawBox(x + reach, 0.9, height + 23, height - 2) +
  drawBox(x + reach - 4, 9, height - 2, height - 9);

const drawSheds = (x: number, count: number, height: number) =>
  `M${x} 0v${-height}${"l15 -10v10".repeat(count)}V0z`;

export interface Drawing {
  walls: string;
  lights: string;
}

const drawLights = (...positions: [number, number][]) =>
  positions.map(([x, y]) => `M${x - 1.2} ${-y}v-4a1.2 1.2 0 0 1 2.4 0v4z`).join("");

/** Each is about 120 wide around x = 0, and up to 90 high. */
export const LANDMARKS: readonly Drawing[] = [
  // A cathedral over a long palace.
  {
    walls:
      drawHall(-70, 140, 30, 6) +
      drawGothicTower(-38, 10, 60, 26) +
      drawGothicTower(-24, 10, 60, 26) +
      drawHall(-20, 60, 46, 10) +
      drawBaroqueTower(2, 12, 64) +
      drawGable(24, 4, 54, 18) +
      drawGothicTower(52, 8, 42, 14),
    lights: drawLights(
      [-33, 48],
      [-19, 48],
      [8, 52],
      [22, 38],
      [30, 38],
      [-52, 24],
      [44, 24],
      [60, 24],
    ),
  },
  // A dome and its bell tower.
  {
    walls:
      drawHall(-55, 100, 26, 9) +
      drawDome(-30, 32, 46) +
      drawBaroqueTower(14, 12, 62) +
      drawGothicTower(46, 13, 38, 18),
    lights: drawLights([-23, 38], [-14, 38], [-5, 38], [20, 52], [20, 40], [52.5, 29]),
  },
  // Twin spires among mansions.
  {
    walls:
      drawGothicTower(-20, 12, 54, 34) +
      drawGothicTower(8, 12, 54, 34) +
      drawBox(-9, 18, 42) +
      drawGable(-9, 18, 42, 13) +
      drawHall(-66, 40, 34, 8) +
      drawDome(34, 18, 32),
    lights: drawLights([-14, 43], [14, 43], [0, 37], [-56, 27], [-46, 27], [-36, 27], [43, 26]),
  },
  // A transmitter over tenements.
  {
    walls:
      drawBox(-2, 4.5, 72) +
      drawBox(-9, 3, 60) +
      drawBox(6, 3, 60) +
      drawGable(-1, 2.5, 72, 20) +
      drawBox(-13, 15, 46, 39) +
      drawBox(-2, 16, 55, 48) +
      drawBox(-11, 20, 66, 60) +
      drawHall(-62, 38, 32, 7) +
      drawHall(24, 44, 28, 8) +
      drawBaroqueTower(44, 8, 42),
    lights:
      drawBox(-11, 9, 43.5, 42) +
      drawBox(3, 9, 52.5, 51) +
      drawBox(-8, 14, 64, 62.5) +
      drawLights([-50, 25], [-36, 25]),
  },
  // Cranes and warehouses.
  {
    walls:
      drawCrane(-42, 48, 36) +
      drawCrane(22, 56, 40) +
      drawHall(-24, 38, 24, 8) +
      drawHall(36, 36, 22, 8),
    lights: drawLights([-41.5, 47.5], [22.5, 55.5]),
  },
  // A works and its chimneys.
  {
    walls:
      drawSheds(-62, 5, 30) +
      drawChimney(-34, 72) +
      drawChimney(-16, 82) +
      drawChimney(44, 64) +
      drawHall(12, 30, 44, 6),
    lights: drawLights([-54, 23], [-39, 23], [-24, 23], [-9, 23], [20, 35], [27, 35], [34, 35]),
  },
];

/** Returns a pseudorandom generator of numbers from 0 to 1, determined by `seed` alone. */
function createRandom(seed: string): () => number {
  let state = 7;
  for (const letter of seed) state = Math.imul(state, 31) + letter.charCodeAt(0);
  return () => {
    state = Math.imul(state, 1664525) + 1013904223;
    return (state >>> 8) / 2 ** 24;
  };
}

/** A row of houses from x = 0 to `length`, around `height` high. */
export function drawStreet(seed: string, length: number, height: number): Drawing {
  const roll = createRandom(seed);
  const between = (low: number, high: number) => Math.round(low + roll() * (high - low));
  let walls = "";
  let lights = "";
  for (let x = -4; x < length;) {
    const width = between(13, 24);
    const eaves = between(height * 0.6, height * 1.2);
    const style = roll();
    if (style < 0.5) walls += drawBox(x, width, eaves) + drawGable(x, width, eaves, between(6, 11));
    else walls += drawHall(x, width, eaves, 5) + drawBox(x + 4, 2, eaves + 8);
    if (style > 0.9) walls += drawGothicTower(x + 3, 6, eaves + 8, 14);
    for (let left = x + 3; left < x + width - 3; left += 5) {
      for (let sill = eaves - 5; sill > 2; sill -= 7) {
        if (roll() < 0.2) lights += drawBox(left, 2, sill + 3, sill);
      }
    }
    x += width - 0.5;
  }
  return { walls, lights };
}

export function drawStars(seed: string, count: number, width: number, height: number): string {
  const roll = createRandom(seed);
  const star = () => `M${Math.round(roll() * width)} ${Math.round(roll() * height)}h.1`;
  return Array.from({ length: count }, star).join("");
}
