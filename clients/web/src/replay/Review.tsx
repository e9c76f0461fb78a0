import type { GetReviewResponse, Update } from "@diktat/client";
import { useMemo, useState } from "preact/hooks";

import { useGame } from "../table/game";
import { formatMove } from "../table/moveNames";
import { SeatEmblem } from "../table/parts";
import { ErrorMessage } from "../ui/Page";
import { useLoaded } from "../ui/tasks";
import { useMessages } from "../messages";
import { formatPercent } from "../messages/grammar";
import { WinProbabilityChart } from "./WinProbabilityChart";
import { getProbabilitiesByStep, findStepByCursor } from "./steps";

/** Matches a viewport that is wide enough to show the review beside the board. */
const WIDE_SCREEN_QUERY = "(min-width: 68.01rem)";

interface Props {
  /** All updates of the replay. */
  updates: readonly Update[];
  index: number;
  onSeek: (index: number) => void;
}

function Findings({ review, updates, index, onSeek }: Props & { review: GetReviewResponse }) {
  const messages = useMessages();
  const { advice } = messages;
  const game = useGame();
  const probabilities = useMemo(
    () => getProbabilitiesByStep(review.points, updates),
    [review, updates],
  );
  const moves = review.costlyMoves.map((move) => {
    const step = findStepByCursor(updates, review.points[move.number]?.cursor);
    return { move, step, before: { ...game, view: updates[step - 1]?.view ?? game.view } };
  });
  return (
    <div class="findings">
      <WinProbabilityChart
        probabilities={probabilities}
        marks={moves.map(({ step }) => step)}
        index={index}
        onSeek={onSeek}
      />
      {moves.length ? (
        <ol class="costly" aria-label={advice.costly}>
          {moves.map(({ move, step, before }, rank) => (
            <li key={move.number}>
              <button
                class="option"
                data-step={step + 1}
                aria-current={step === index ? "step" : undefined}
                onClick={() => onSeek(step)}
              >
                <SeatEmblem seat={move.seat} />
                <span>
                  <strong>
                    {rank + 1}. {advice.atStep(game.names.seat(move.seat), step + 1)}.
                  </strong>{" "}
                  <em>{advice.cost(formatPercent(move.cost, messages.locale))}</em>{" "}
                  {formatMove(move.action, before, messages)}.
                </span>
                <span>{advice.better(formatMove(move.better, before, messages))}.</span>
              </button>
            </li>
          ))}
        </ol>
      ) : (
        <p class="hint">{advice.noneCostly}</p>
      )}
    </div>
  );
}

/** Each seat's win probability by step, and the costliest moves. Loaded only once expanded. */
export function Review({
  viewer,
  load,
  ...props
}: Props & { viewer: string; load: (signal: AbortSignal) => Promise<GetReviewResponse> }) {
  const { advice } = useMessages();
  const [open, setOpen] = useState(() => matchMedia(WIDE_SCREEN_QUERY).matches);
  const { value, error } = useLoaded(open ? viewer : undefined, async (loadedViewer, signal) => ({
    loadedViewer,
    review: await load(signal),
  }));
  return (
    <details
      class="review"
      open={open}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>{advice.review}</summary>
      {value?.loadedViewer === viewer ? (
        <Findings review={value.review} {...props} />
      ) : (
        <div class="findings">
          {error === undefined ? (
            <p class="hint">{advice.reviewing}</p>
          ) : (
            <ErrorMessage error={error} />
          )}
        </div>
      )}
    </details>
  );
}
