/** Small components that are shared across the table. */

import type { Element, Event, Translation } from "@diktat/client";

import { Emblem } from "../art/Emblem";
import { Icon } from "../art/Icon";
import { type Counts, PIECE_KINDS, type PieceKind } from "../pieces";
import { formatEvent, useMessages } from "../messages";
import { getTranslation, getTalkText } from "../messages/grammar";
import { getNextFace } from "./elements";
import { useGame } from "./game";

export function SeatEmblem({ seat }: { seat: string }) {
  return <Emblem colorIndex={useGame().getSeatColor(seat)} />;
}

/** An agent, face up or face down. */
export function Token({ kind }: { kind: PieceKind | undefined }) {
  return (
    <span key={kind} class={`token ${kind ?? "hidden"}`}>
      <Icon name={kind ?? "hidden"} />
    </span>
  );
}

export function Effects({ element }: { element: Element | undefined }) {
  const { things } = useMessages();
  return <span class="effects">{element && things.effects(element).join(" ")}</span>;
}

/** A pack's flavour text, which has no effect on play. */
export function Printed({ texts = [] }: { texts: Translation[] | undefined }) {
  const text = getTranslation(texts, useMessages().locale);
  return text ? <span class="printed">{text}</span> : null;
}

/** What one more of a sector's markers would give the viewer. */
export function NextMarker({ sector }: { sector: string }) {
  const { table } = useMessages();
  const { pack, view } = useGame();
  const face = getNextFace(pack, view, sector);
  return face ? <Effects element={face} /> : <span class="effects">{table.markerAddsNothing}</span>;
}

/** The count of each piece. Spy and assassin tokens are omitted when their count is 0. */
export function PieceCounts({ counts, label }: { counts: Counts | undefined; label: string }) {
  const { things } = useMessages();
  const kinds = PIECE_KINDS.filter(
    (kind) => (kind !== "spy" && kind !== "assassin") || counts?.[kind],
  );
  return (
    <ul class="purse" aria-label={label}>
      {kinds.map((kind) => {
        const count = counts?.[kind] ?? 0;
        return (
          <li
            key={kind}
            class={count ? "" : "none"}
            data-piece={kind}
            title={things.count(kind, count)}
          >
            <span class={`token ${kind}`}>
              <Icon name={kind} />
            </span>
            <b>{count}</b> <span class="noun">{things.noun(kind, count)}</span>
          </li>
        );
      })}
    </ul>
  );
}

function getActor({ kind: { case: name, value } }: Event): string | undefined {
  if (name === "levyPaid") return value.payer;
  if (name === "offerMade") return value.offer?.maker;
  return value && "seat" in value ? value.seat : undefined;
}

/** An event's text, after the emblem of its actor. `text` overrides the default text. */
export function EventSentence({ event, text }: { event: Event; text?: string }) {
  const messages = useMessages();
  const { names } = useGame();
  const actor = getActor(event);
  const { kind } = event;
  return (
    <p class={`sentence ${kind.case ?? ""}`}>
      {actor && <SeatEmblem seat={actor} />}
      <span>
        {text ?? formatEvent(event, messages, names)}
        {kind.case === "talked" && (
          <>
            {" "}
            <bdi class={kind.value.to === undefined ? "speech" : "speech whisper"}>
              {getTalkText(kind.value, messages.locale)}
            </bdi>
          </>
        )}
      </span>
    </p>
  );
}
