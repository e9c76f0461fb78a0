import { type Contest, type Sector } from "@diktat/client";
import { useEffect, useMemo, useRef } from "preact/hooks";

import { Icon } from "../art/Icon";
import { Skyline } from "../art/Skyline";
import { useMessages } from "../messages";
import { getListedActions } from "./choices";
import { hasStackTargets } from "./effects";
import { findCard, getHueClass } from "./elements";
import { type Game, useControls, useGame } from "./game";
import { NextMarker, Printed, SeatEmblem, EventSentence } from "./parts";
import { usePicks } from "./picks";
import { Stack } from "./Stack";
import { type SectorResolution, listResolutions } from "./resolutions";

/** The maximum number of free stack slots that are rendered individually. */
const MAX_RENDERED_SLOTS = 2;
/** With more sectors than this, the city uses a compact layout. */
const MAX_FULL_SIZE_SECTORS = 6;

/** The cards that the viewer knows can be won in a sector. */
export const getSectorCards = ({ view, pack }: Game, sector: string) =>
  [
    ...view.track,
    ...(view.cardIsFaceDown && view.faceDownCard !== undefined ? [view.faceDownCard] : []),
  ].filter((card) => findCard(pack, card)?.sectors.includes(sector));

export const countSectorMarkers = ({ view }: Game, sector: string) =>
  view.supply.find((supply) => supply.sector === sector)?.markers ?? 0;

function Claims({ contest }: { contest: Contest }) {
  const { table, things } = useMessages();
  const { view, names } = useGame();
  const struggle = contest.winner === undefined;
  return (
    <div class="claims">
      <strong>{struggle ? table.struggle : table.toSpend}</strong>
      {contest.claims.map(({ seat, emissaries }) => {
        const bid = contest.bids.find((candidate) => candidate.seat === seat);
        if (struggle && !bid && !view.waiting.includes(seat)) return null;
        const sealed = bid?.pp === undefined ? table.bidSealed : things.count("pp", bid.pp);
        return (
          <span key={seat} class="chip" title={names.seat(seat)}>
            <SeatEmblem seat={seat} />
            <span class="unseen">{names.seat(seat)}</span>
            {struggle ? (bid ? sealed : table.bidding) : emissaries}
          </span>
        );
      })}
    </div>
  );
}

/** A sector's free stack slots. The first is a button if a team can be sent there. */
function FreeSlots({ sector, freeCount }: { sector: string; freeCount: number }) {
  const { moves, table } = useMessages();
  const { names } = useGame();
  const controls = useControls();
  const intent = controls?.intent;
  const draft = intent?.kind === "send" ? intent : undefined;
  const canSend = controls?.choices?.send?.sectors.includes(sector) && (!intent || draft);
  const renderedCount = Math.min(freeCount, MAX_RENDERED_SLOTS) - (canSend ? 1 : 0);
  return (
    <>
      {canSend && (
        <button
          class={`place ${draft && !draft.sector ? "target" : ""}`}
          data-place={sector}
          aria-label={moves.sendTo(names.sector(sector))}
          aria-pressed={draft?.sector === sector}
          onClick={() => controls?.setIntent({ kind: "send", sector, team: draft?.team ?? [] })}
        >
          <Icon name={draft?.sector === sector ? "check" : "plus"} />
          {moves.sendHere}
        </button>
      )}
      {Array.from({ length: renderedCount }, (_, index) => (
        <div key={index} class="place" />
      ))}
      {freeCount > 0 && (
        <p class={freeCount > MAX_RENDERED_SLOTS ? "hint" : "unseen"}>{table.room(freeCount)}</p>
      )}
    </>
  );
}

function SectorTile({
  sector,
  sectorIndex,
  resolution,
}: {
  sector: Sector;
  sectorIndex: number;
  resolution?: SectorResolution;
}) {
  const { effects, moves, table } = useMessages();
  const game = useGame();
  const { view, match, pack, updates, names, inspect } = game;
  const controls = useControls();
  const { id } = sector;
  const contest = view.contest?.sector === id ? view.contest : undefined;
  const name = names.sector(id);
  const currentStacks = view.stacks.filter((stack) => stack.sector === id);
  // An effect may move a stack into a sector that was resolved, which is then resolved again.
  const settled = resolution && !contest && !currentStacks.length;
  const stacks = settled ? resolution.stacks : currentStacks;
  const isClosed = view.closedSectors.includes(id);
  const pick = usePicks().sector(id);
  const resolve = getListedActions(controls?.choices, "resolve").find(
    ({ kind }) => kind.value.sector === id,
  );
  const markers = countSectorMarkers(game, id);
  const last = updates.at(-1);
  const wasUpdated = last?.events.some(
    ({ kind: { value } }) => value && "sector" in value && value.sector === id,
  );
  const drafted = controls?.intent?.kind === "send" && controls.intent.sector === id;
  const isHighlighted = !!contest || drafted;
  const tile = useRef<HTMLElement>(null);
  const hasPrompt = !!controls?.choices;
  useEffect(() => {
    if (isHighlighted) tile.current?.scrollIntoView({ block: "nearest" });
  }, [isHighlighted, view.question, hasPrompt]);

  return (
    <section
      ref={tile}
      class={`sector ${getHueClass(pack, id)} ${isHighlighted ? "lit" : ""} ${settled ? "settled" : ""} ${isClosed ? "shut" : ""}`}
      data-sector={id}
      aria-label={name}
    >
      {wasUpdated && <span key={last?.cursor} class="flash" />}
      <div class="roofs">
        <Skyline id={id} sectorIndex={sectorIndex} />
        <h3>
          <button onClick={() => inspect({ sector: id })}>{name}</button>
        </h3>
        <Printed texts={sector.printed} />
        <div class="prizes">
          {getSectorCards(game, id).map((card) => (
            <span key={card} class="chip prize">
              <Icon name="card" />
              <span>{names.card(card)}</span>
            </span>
          ))}
        </div>
      </div>
      <div class="streets">
        {stacks.map((stack) => (
          <Stack key={`${stack.stack} ${stack.owner}`} stack={stack} settled={settled} />
        ))}
        {isClosed && (
          <p class="shut-notice">
            <Icon name="lock" /> {effects.closed}
          </p>
        )}
        {view.cardIsFaceDown && !isClosed && (
          <FreeSlots sector={id} freeCount={(match.rules?.stacksPerSector ?? 0) - stacks.length} />
        )}
        {(settled || contest) &&
          resolution?.reasons.map((event) => <EventSentence key={event.kind.case} event={event} />)}
        {contest && <Claims contest={contest} />}
        {resolve && (
          <button
            class="primary"
            data-move="resolve"
            aria-label={`${moves.resolveHere} ${name}`}
            onClick={() => controls?.play(resolve, `${moves.resolveHere} ${name}`)}
          >
            {moves.resolveHere}
          </button>
        )}
        {pick && (
          <button class="overlay target" {...pick}>
            <span class="ribbon">{effects.pick}</span>
          </button>
        )}
      </div>
      {!settled && (
        <p class="supply">
          <span
            class="count"
            role="img"
            aria-label={table.markersLeft(markers)}
            title={table.markersLeft(markers)}
          >
            <Icon name="marker" />
            {markers}
          </span>
          {markers > 0 && <NextMarker sector={id} />}
        </p>
      )}
    </section>
  );
}

export function City() {
  const { table } = useMessages();
  const { pack, view, updates, names } = useGame();
  const resolutions = useMemo(() => listResolutions(updates, view.cycle), [updates, view.cycle]);
  const city = useRef<HTMLDivElement>(null);
  const needsStackTarget = hasStackTargets(useControls()?.choices);
  useEffect(() => {
    if (needsStackTarget)
      city.current?.querySelector(".stack .target")?.scrollIntoView({ block: "nearest" });
  }, [needsStackTarget]);
  const closed = pack.sectors.filter((sector) => sector.closed);
  return (
    <>
      <h2 class="unseen">{table.city}</h2>
      <div ref={city} class={`city ${view.supply.length > MAX_FULL_SIZE_SECTORS ? "crowded" : ""}`}>
        {pack.sectors
          .filter((sector) => !sector.closed)
          .map((sector, sectorIndex) => (
            <SectorTile
              key={sector.id}
              sector={sector}
              sectorIndex={sectorIndex}
              resolution={resolutions.findLast((candidate) => candidate.sector === sector.id)}
            />
          ))}
      </div>
      {closed.length > 0 && (
        <p class="closed hint">
          <Icon name="lock" />{" "}
          {[table.closed, ...closed.map(({ id }) => names.sector(id))].join(" · ")}
        </p>
      )}
    </>
  );
}
