import { ManoeuvreKind, Phase, type PlayerView } from "@diktat/client";

import { Icon, type IconName } from "../art/Icon";
import { getFactionName } from "../names";
import { PlayerLink } from "../players/Links";
import { useMessages } from "../messages";
import { joinParts } from "../messages/grammar";
import { type Holding, listHoldings, getElementIcon } from "./elements";
import { useControls, useGame } from "./game";
import { PieceCounts, SeatEmblem } from "./parts";
import { usePicks } from "./picks";
import { SeatStatus } from "./SeatStatus";

export const MANOEUVRE_ICONS: Record<ManoeuvreKind, IconName> = {
  [ManoeuvreKind.UNSPECIFIED]: "pawns",
  [ManoeuvreKind.SEND]: "send",
  [ManoeuvreKind.SPY]: "spy",
  [ManoeuvreKind.ASSASSINATE]: "assassin",
  [ManoeuvreKind.EXTEND]: "pp",
  [ManoeuvreKind.DEVELOP]: "vp",
  [ManoeuvreKind.SPECIAL]: "ability",
};

/** The pawns spent in this cycle, each as its manoeuvre, then those still to spend. */
function Pawns({ player }: { player: PlayerView }) {
  const { table } = useMessages();
  const spent = player.manoeuvres.map(({ kind }) =>
    kind in MANOEUVRE_ICONS ? kind : ManoeuvreKind.UNSPECIFIED,
  );
  const label = [
    ...spent.map((kind) => table.manoeuvres[kind]),
    table.pawnsLeft(player.pawns),
  ].join(", ");
  return (
    <span class="pawns" role="img" aria-label={label} title={label}>
      {spent.map((kind, index) => (
        <span key={index} class="spent">
          <Icon name={MANOEUVRE_ICONS[kind]} />
        </span>
      ))}
      {Array.from({ length: player.pawns }, (_, index) => (
        <Icon key={`left ${index}`} name="pawns" />
      ))}
    </span>
  );
}

function Chip({ seat, holding }: { seat: string; holding: Holding }) {
  const { effects, table, things } = useMessages();
  const { id, name, used, spent, style, element } = holding;
  const state = spent ? effects.spent : used && table.used;
  const pick = usePicks().element(seat, id, joinParts(" ", name, state));
  const classes = joinParts(" ", "chip", style, used && "used", spent && "spent");
  const content = (
    <>
      <Icon name={spent ? "lock" : getElementIcon(id)} />
      <span>{name}</span>
      {state && <span class="unseen">{state}</span>}
    </>
  );
  return (
    <li title={joinParts("\n", name, state, ...(element ? things.effects(element) : []))}>
      {pick ? (
        <button class={`${classes} target`} {...pick}>
          {content}
        </button>
      ) : (
        <span class={classes}>{content}</span>
      )}
    </li>
  );
}

function Board({ player }: { player: PlayerView }) {
  const messages = useMessages();
  const { effects, players, table, things } = messages;
  const {
    match,
    pack,
    view,
    me,
    present,
    muted,
    names,
    getSeatColor: colorIndex,
    inspect,
  } = useGame();
  const openTrade = useControls()?.openTrade;
  const { seat } = player;
  const name = names.seat(seat);
  const info = match.seats.find((candidate) => candidate.seat === seat);
  const faction = getFactionName(pack, seat, messages);
  const choosing = view.waiting.includes(seat);
  const holdings = listHoldings(player, pack, view, names);
  const pick = usePicks().seat(seat);
  return (
    <li class={`cabal livery-${colorIndex(seat)} ${choosing ? "choosing" : ""}`} data-seat={seat}>
      {choosing && <span class="ribbon">{table.choosing}</span>}
      <div class="cabal-head">
        <SeatEmblem seat={seat} />
        <div class="who">
          <div class="named">
            <h3>
              <button onClick={() => inspect({ seat })}>{name}</button>
            </h3>
            <PlayerLink info={info} />
            {muted.includes(seat) && (
              <span class="badge muted" role="img" aria-label={players.muted} title={players.muted}>
                <Icon name="muted" />
              </span>
            )}
          </div>
          <span class="hint">
            {name !== faction && `${faction} `}
            <SeatStatus info={info} me={me} present={present} />
          </span>
        </div>
        <span class="score">
          <b key={player.vp}>{player.vp}</b> {things.noun("vp")}
        </span>
      </div>
      <div class="cabal-row">
        {view.phase !== Phase.OVER && <Pawns player={player} />}
        {view.phase !== Phase.OVER && view.administrator === seat && (
          <span
            class="administrator"
            role="img"
            aria-label={table.administrator}
            title={table.administrator}
          >
            <Icon name="administrator" />
          </span>
        )}
        {pick && (
          <button class="small target" {...pick}>
            {effects.pick}
          </button>
        )}
        {openTrade && seat !== me && !pick && (
          <button class="small" aria-label={table.tradeWith(name)} onClick={() => openTrade(seat)}>
            <Icon name="trade" />
            {table.trade}
          </button>
        )}
      </div>
      {holdings.length > 0 && (
        <ul class="holdings" aria-label={table.elements}>
          {holdings.map((holding, index) => (
            <Chip key={index} seat={seat} holding={holding} />
          ))}
        </ul>
      )}
      {player.screen && seat !== me && (
        <PieceCounts counts={player.screen} label={table.screenOf(name)} />
      )}
    </li>
  );
}

export function Cabals() {
  const { table } = useMessages();
  return (
    <section class="cabals" aria-label={table.cabals}>
      <h2 class="unseen">{table.cabals}</h2>
      <ol>
        {useGame().view.players.map((player) => (
          <Board key={player.seat} player={player} />
        ))}
      </ol>
    </section>
  );
}

/** A summary of the cabals, for a viewport too narrow to show their boards beside the city. */
export function Roster() {
  const { table, things } = useMessages();
  const { match, view, me, present, names, inspect } = useGame();
  return (
    <div class="roster narrow-only">
      {view.players.map(({ seat, vp }) => (
        <button
          key={seat}
          class={view.waiting.includes(seat) ? "choosing" : ""}
          onClick={() => inspect({ seat })}
        >
          <SeatEmblem seat={seat} />
          <b>{vp}</b>
          <span class="unseen">
            {joinParts(", ", things.noun("vp"), view.waiting.includes(seat) && table.choosing)}
          </span>
          <SeatStatus
            info={match.seats.find((info) => info.seat === seat)}
            me={me}
            present={present}
          />
          <span class="name">{names.seat(seat)}</span>
        </button>
      ))}
    </div>
  );
}
