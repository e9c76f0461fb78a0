import { useGame } from "../table/game";
import { SeatEmblem } from "../table/parts";
import { useMessages } from "../messages";
import { formatPercent } from "../messages/grammar";

const GUIDES = [1, 0.5];

interface Props {
  /** Win probabilities, indexed by step and then by seat. */
  probabilities: number[][];
  /** The steps of the costliest moves, the costliest first. */
  marks: number[];
  index: number;
  onSeek: (index: number) => void;
}

/** A line for each seat. The plot is stretched to its box, and labels are placed in percent. */
export function WinProbabilityChart({ probabilities, marks, index, onSeek }: Props) {
  const { advice, locale } = useMessages();
  const { match, names, getSeatColor: colorIndex } = useGame();
  const lastIndex = Math.max(1, probabilities.length - 1);
  const scaleX = (step: number) => 1 + (98 * step) / lastIndex;
  const scaleY = (probability: number) => 97 - 81 * probability;
  return (
    <figure class="odds">
      <svg
        role="img"
        aria-label={advice.chart}
        onClick={({ currentTarget, clientX }) => {
          const { left, width } = currentTarget.getBoundingClientRect();
          onSeek(Math.round((lastIndex * ((100 * (clientX - left)) / width - 1)) / 98));
        }}
      >
        <svg viewBox="0 0 100 100" preserveAspectRatio="none">
          {GUIDES.map((probability) => (
            <line
              key={probability}
              x1={0}
              x2={100}
              y1={scaleY(probability)}
              y2={scaleY(probability)}
            />
          ))}
          {marks.map((step) => (
            <line key={step} x1={scaleX(step)} x2={scaleX(step)} y1={16} y2={100} />
          ))}
          {match.seats.map(({ seat }, seatIndex) => (
            <polyline
              key={seat}
              class={`livery-${colorIndex(seat)}`}
              points={probabilities
                .map((bySeat, step) => `${scaleX(step)},${scaleY(bySeat[seatIndex] ?? 0)}`)
                .join(" ")}
            />
          ))}
          <line class="now" x1={scaleX(index)} x2={scaleX(index)} y1={0} y2={100} />
        </svg>
        {GUIDES.map((probability) => (
          <text key={probability} x="0.5%" y={`${scaleY(probability)}%`} dy={12}>
            {formatPercent(probability, locale)}
          </text>
        ))}
        {marks.map((step, rank) => (
          <text key={step} class="rank" x={`${scaleX(step)}%`} y={13}>
            {rank + 1}
          </text>
        ))}
      </svg>
      <figcaption>
        {match.seats.map(({ seat }, seatIndex) => (
          <span key={seat} class={`livery-${colorIndex(seat)}`}>
            <SeatEmblem seat={seat} /> {names.seat(seat)}{" "}
            <strong>{formatPercent(probabilities[index]?.[seatIndex] ?? 0, locale)}</strong>
          </span>
        ))}
      </figcaption>
    </figure>
  );
}
