import { Question } from "@diktat/client";

import { OtherSeats } from "../../lobby/OtherSeats";
import { ErrorMessage } from "../../ui/Page";
import { useTask } from "../../ui/tasks";
import type { MatchSession } from "../../matchSession";
import { useMessages } from "../../messages";
import { getPendingEffect } from "../effects";
import { useGame } from "../game";
import { SeatEmblem } from "../parts";
import { EffectSource } from "./Choose";
import { type Clock, TimeLeft } from "./parts";

/** Shows which seats have a pending prompt, when the viewer has none. */
export function Waiting({ session, clock }: { session: MatchSession; clock?: Clock }) {
  const { moves, table, things } = useMessages();
  const { match, pack, view, me, names } = useGame();
  const task = useTask();
  const { waiting } = view;
  const question = view.question in Question ? view.question : Question.UNSPECIFIED;
  const seat = match.seats.find((info) => info.seat === me);
  const pending = question === Question.CHOOSE && getPendingEffect(pack, view);
  if (!waiting.length) return null;
  return (
    <div class="waiting">
      <div class="question">
        {waiting.map((waitingSeat) => (
          <SeatEmblem key={waitingSeat} seat={waitingSeat} />
        ))}
        <h2>
          {moves.waiting(things.list(waiting.map(names.seat)), question, waiting.length > 1)}…
        </h2>
        <TimeLeft clock={clock} />
      </div>
      {pending && <EffectSource pending={pending} />}
      <div class="buttons">
        <p class="hint">
          {!seat
            ? table.spectating
            : seat.houseBot === undefined
              ? moves.meanwhile
              : table.botHasSeat}
        </p>
        {!seat && <OtherSeats session={session} />}
        {seat?.reclaimable && (
          <button
            class="primary"
            onClick={() => task.run(() => session.client.play.reclaimSeat({ matchId: match.id }))}
          >
            {table.reclaim}
          </button>
        )}
      </div>
      <ErrorMessage error={task.error} />
    </div>
  );
}
