/** The reports that replace the city at the end of a cycle or of the game. */

import type { GameEnded } from "@diktat/client";
import type { ComponentChildren } from "preact";

import { Icon } from "../art/Icon";
import { Panorama } from "../art/Skyline";
import { useMessages } from "../messages";
import { useGame } from "./game";
import { SeatEmblem, EventSentence } from "./parts";
import { Stack } from "./Stack";
import { listResolutions } from "./resolutions";

export function CycleReport({ cycle, children }: { cycle: number; children?: ComponentChildren }) {
  const { table } = useMessages();
  const { updates, names } = useGame();
  const resolutions = listResolutions(updates, cycle);
  return (
    <section class="report">
      <div class="caption">
        <h2>{table.report(cycle)}</h2>
        {children}
      </div>
      {!resolutions.length && <p class="hint">{table.noContests}</p>}
      <div class="verdicts">
        {resolutions.map(({ sector, stacks, reasons, takes }, resolutionIndex) => (
          <section key={resolutionIndex}>
            <h3>{names.sector(sector)}</h3>
            {stacks.map((stack) => (
              <Stack key={stack.stack} stack={stack} settled />
            ))}
            {[...reasons, ...takes].map((event, index) => (
              <EventSentence key={index} event={event} />
            ))}
          </section>
        ))}
      </div>
    </section>
  );
}

export function Results({ ended }: { ended: GameEnded }) {
  const messages = useMessages();
  const { table, things } = messages;
  const { view, me, names } = useGame();
  const { winners, forfeits } = ended;
  const scores = [
    ...ended.scores
      .filter(({ seat }) => !forfeits.includes(seat))
      .toSorted((a, b) => b.vp - a.vp || b.pp - a.pp),
    ...forfeits.toReversed().flatMap((id) => ended.scores.filter(({ seat }) => seat === id)),
  ];
  return (
    <>
      <section class="results">
        <div class="banner">
          <Panorama />
          <div class="emblems">
            {winners.map((seat) => (
              <SeatEmblem key={seat} seat={seat} />
            ))}
          </div>
          <h2>
            {winners.length === 1 && me && winners[0] === me
              ? table.youWin
              : messages.events.gameEnded(ended, names)}
          </h2>
          <p>
            {table.endings[ended.ending]} {table.tieBreak}{" "}
            {forfeits.length > 0 && table.forfeitRule}
          </p>
        </div>
        <table>
          <thead>
            <tr>
              <th scope="col">{table.cabal}</th>
              <th scope="col">{things.noun("vp")}</th>
              <th scope="col">{things.noun("pp")}</th>
            </tr>
          </thead>
          <tbody>
            {scores.map(({ seat, vp, pp }) => (
              <tr key={seat} data-seat={seat}>
                <th scope="row">
                  <SeatEmblem seat={seat} /> {names.seat(seat)}{" "}
                  {forfeits.includes(seat) && (
                    <span class="chip">
                      <Icon name="bot" />
                      {table.forfeited}
                    </span>
                  )}{" "}
                  {winners.includes(seat) && (
                    <span class="chip prize">
                      <Icon name="vp" />
                      {table.winner}
                    </span>
                  )}
                </th>
                <td>{vp}</td>
                <td>{pp}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      <CycleReport cycle={view.cycle} />
    </>
  );
}
