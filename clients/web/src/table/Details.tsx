/** The detail dialogs for a card, a sector, a cabal and the rules. */

import { Icon } from "../art/Icon";
import { formatFactionBonus } from "../lobby/Join";
import { getLocalizedName } from "../names";
import { requireField } from "../net/server";
import { AGENT_KINDS, MARKS } from "../pieces";
import { Dialog } from "../ui/Dialog";
import { useMessages } from "../messages";
import { capitalize, joinParts, toRomanNumeral } from "../messages/grammar";
import { getSectorCards, countSectorMarkers } from "./City";
import { findCard, findFaction, listHoldings, getElementIcon, findSector } from "./elements";
import { findPlayer, type Subject, useControls, useGame } from "./game";
import { Effects, Printed, PieceCounts, SeatEmblem, Token } from "./parts";
import { SeatTools } from "./SeatTools";
import { CardFace, NextCard } from "./Track";

function SectorDetails({ id }: { id: string }) {
  const { effects, table } = useMessages();
  const game = useGame();
  const cards = getSectorCards(game, id);
  return (
    <>
      <Printed texts={findSector(game.pack, id)?.printed} />
      {game.view.closedSectors.includes(id) && <p class="shut-notice">{effects.closed}</p>}
      {cards.length > 0 && <h3>{table.cardsHere}</h3>}
      {cards.map((card) => (
        <div key={card} class="card">
          <CardFace number={card} showPrintedText />
        </div>
      ))}
      <h3>{table.markersLeft(countSectorMarkers(game, id))}</h3>
      <ul class="entries">
        {findSector(game.pack, id)?.faces.map((face, index) => (
          <li key={index}>
            <Icon name="marker" />
            <span>
              <strong>{table.face(toRomanNumeral(index + 1))}</strong> <Effects element={face} />
            </span>
          </li>
        ))}
      </ul>
      <p class="hint">{table.markersHint}</p>
    </>
  );
}

function CabalDetails({ seat }: { seat: string }) {
  const messages = useMessages();
  const { effects, lobby, table, things } = messages;
  const { match, pack, view, me, names, inspect } = useGame();
  const openTrade = useControls()?.openTrade;
  const player = requireField(findPlayer(view, seat));
  const faction = requireField(findFaction(pack, seat));
  const holdings = listHoldings(player, pack, view, names);
  const countsLabel = !player.screen
    ? table.tally
    : seat === me
      ? table.screen
      : table.screenOf(names.seat(seat));
  return (
    <>
      <SeatTools seat={seat} />
      <p>
        {joinParts(
          " · ",
          getLocalizedName(faction, messages),
          lobby.rank(faction.rank),
          formatFactionBonus(faction, messages),
        )}
      </p>
      <Printed texts={faction.printed} />
      <p class="hint">
        {joinParts(
          " · ",
          things.count("vp", player.vp),
          view.administrator === seat && table.administrator,
          table.pawnsLeft(player.pawns),
          table.nextCard(player.nextCardVp),
          table.slotsUsed(player.slots.length, requireField(match.rules).influenceSlots),
          table.developCost(player.developCost),
          player.bidBonus && table.bidBonus(player.bidBonus),
        )}
      </p>
      <h3>{countsLabel}</h3>
      <PieceCounts counts={player.screen ?? player.tally} label={countsLabel} />
      {!player.screen && <p class="hint">{table.tallyHint}</p>}
      <h3>{table.elements}</h3>
      {!holdings.length && <p class="hint">{table.noElements}</p>}
      <ul class="entries">
        {holdings.map(({ id, name, used, spent, element }, index) => (
          <li key={index}>
            <Icon name={getElementIcon(id)} />
            <span>
              <strong>{used ? `${name} (${spent ? effects.spent : table.used})` : name}</strong>{" "}
              <Effects element={element} />
              {id.kind.case === "card" && (
                <Printed texts={findCard(pack, id.kind.value)?.printed} />
              )}
            </span>
          </li>
        ))}
      </ul>
      {openTrade && seat !== me && (
        <button
          onClick={() => {
            inspect(undefined);
            openTrade(seat);
          }}
        >
          <Icon name="trade" />
          {table.tradeWith(names.seat(seat))}
        </button>
      )}
    </>
  );
}

function Guide() {
  const { effects, moves, table, things } = useMessages();
  const { match, pack, view } = useGame();
  const legend = moves.legend(requireField(view.forecast));
  return (
    <>
      <ul class="entries">
        {[...AGENT_KINDS, undefined].map((kind) => (
          <li key={kind}>
            <Token kind={kind} />
            <span>
              <strong>{kind ? things.noun(kind) : table.unknownAgent}</strong>
              <span class="effects">{kind ? legend[kind] : moves.unknownLegend}</span>
            </span>
          </li>
        ))}
      </ul>
      {moves.chapters(requireField(match.rules)).map(([title, text]) => (
        <section key={title}>
          <h3>{title}</h3>
          <p>{text}</p>
        </section>
      ))}
      {pack.format > 1 && (
        <>
          <section>
            <h3>{effects.chapter}</h3>
            <p>{effects.chapterText}</p>
          </section>
          <ul class="entries">
            {MARKS.map(({ name, icon }) => (
              <li key={name}>
                <span class={`mark ${name}`}>
                  <Icon name={icon} />
                </span>
                <span>
                  <strong>{capitalize(effects.marks[name])}</strong>
                  <span class="effects">{effects.markLegend[name]}</span>
                </span>
              </li>
            ))}
          </ul>
        </>
      )}
    </>
  );
}

export function Details({ subject }: { subject: Subject }) {
  const { moves, table } = useMessages();
  const { pack, view, names, inspect } = useGame();
  const close = () => inspect(undefined);
  if ("sector" in subject) {
    return (
      <Dialog title={names.sector(subject.sector)} onClose={close}>
        <SectorDetails id={subject.sector} />
      </Dialog>
    );
  }
  if ("seat" in subject) {
    const title = (
      <>
        <SeatEmblem seat={subject.seat} /> {names.seat(subject.seat)}
      </>
    );
    return (
      <Dialog title={title} onClose={close}>
        <CabalDetails seat={subject.seat} />
      </Dialog>
    );
  }
  if ("card" in subject) {
    return (
      <Dialog title={table.opportunities} onClose={close}>
        <div class="card">
          <CardFace number={subject.card} showPrintedText />
        </div>
        <NextCard />
        <p class="hint">
          {table.opportunitiesHint} {table.trackPays(pack.opportunityTrack.join(", "))}
        </p>
        <p class="hint">{table.deck(view.deckSize)}</p>
      </Dialog>
    );
  }
  return (
    <Dialog title={moves.guide} onClose={close}>
      <Guide />
    </Dialog>
  );
}
