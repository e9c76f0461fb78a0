import type { LadderStanding, Rating } from "@diktat/client";

import { useMessages } from "../messages";

const HEIGHT = 190;
const PADDING = 12;
/** The plot is stretched to this box. Labels and dots are placed in percent, and keep their shape. */
const WIDTH = 100;

interface Props {
  /** Oldest first, and at least two: the rating before the first match, then after each. */
  ratings: Rating[];
  houseBots: LadderStanding[];
}

/** The rating as a line, in a band of one standard deviation, against the house bots in its range. */
export function RatingChart({ ratings, houseBots }: Props) {
  const { players } = useMessages();
  const values = ratings.map(({ value }) => Math.round(value));
  const low = Math.min(...ratings.map(({ value, uncertainty }) => value - uncertainty)) - 1;
  const high = Math.max(...ratings.map(({ value, uncertainty }) => value + uncertainty)) + 1;
  const scaleX = (index: number) => 1 + (index * (WIDTH - 2)) / (ratings.length - 1);
  const scaleY = (value: number) =>
    PADDING + ((high - value) * (HEIGHT - 2 * PADDING)) / (high - low);
  const getPoints = (deviations: number) =>
    ratings.map(
      ({ value, uncertainty }, index) =>
        `${scaleX(index)},${scaleY(value + deviations * uncertainty)}`,
    );
  const marks = houseBots.flatMap(({ player, rating }) =>
    rating && rating.value > low && rating.value < high
      ? [{ name: player?.name, value: Math.round(rating.value) }]
      : [],
  );
  const summary = players.chart({
    games: values.length - 1,
    first: values[0] ?? 0,
    last: values.at(-1) ?? 0,
    lowest: Math.min(...values),
    highest: Math.max(...values),
  });
  return (
    <figure class="chart">
      <svg height={HEIGHT} role="img" aria-label={summary}>
        <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} preserveAspectRatio="none">
          <polygon points={[...getPoints(1), ...getPoints(-1).reverse()].join(" ")} />
          {marks.map(({ name, value }) => (
            <line key={name} x1={0} x2={WIDTH} y1={scaleY(value)} y2={scaleY(value)} />
          ))}
          <polyline points={getPoints(0).join(" ")} />
        </svg>
        {marks.map(({ name, value }) => (
          <text key={name} x="98%" y={Math.max(PADDING, scaleY(value) - 5)}>
            {name} {value}
          </text>
        ))}
        {values.map((value, index) => (
          <circle
            key={index}
            cx={`${scaleX(index)}%`}
            cy={scaleY(value)}
            r={values.length > 30 ? 1.5 : 3.5}
          />
        ))}
      </svg>
      <figcaption class="hint">
        <span aria-hidden>{summary}</span> {players.band}
      </figcaption>
    </figure>
  );
}
