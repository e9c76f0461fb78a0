import type { ActionInit, OpenOffer } from "@diktat/client";
import { useMemo, useRef } from "preact/hooks";

import { ErrorMessage } from "../ui/Page";
import { useTask } from "../ui/tasks";
import { useMessages } from "../messages";
import { getTalkText } from "../messages/grammar";
import { type Controls, useGame } from "./game";
import { SeatEmblem } from "./parts";
import { useSlow } from "./slow";

/** How long Accept is disabled after an offer appears or changes, so that the user notices. */
const ACCEPT_HOLD_MS = 1_500;

interface OfferSlot {
  /** The opponent whose sent and received offers use this slot. */
  seat: string;
  offer: OpenOffer;
  state: "new" | "changed" | "closed";
}

const isSameOffer = (a: OpenOffer, b: OpenOffer) =>
  a.maker === b.maker && a.receiver === b.receiver && a.offerId === b.offerId;

/**
 * Assigns `offers` to stable slots. A new offer reuses the slot of the one that it replaces, and
 * only trailing closed slots are removed.
 */
function assignOfferSlots(
  previous: OfferSlot[],
  offers: OpenOffer[],
  me: string | undefined,
): OfferSlot[] {
  const slots = previous.map<OfferSlot>((slot) =>
    offers.some((offer) => isSameOffer(offer, slot.offer)) ? slot : { ...slot, state: "closed" },
  );
  for (const offer of offers) {
    if (slots.some((slot) => isSameOffer(offer, slot.offer))) continue;
    const seat = offer.maker === me ? offer.receiver : offer.maker;
    const index = slots.findIndex((slot) => slot.seat === seat && slot.state === "closed");
    const replaced = previous[index] && previous[index].state !== "closed";
    slots[index < 0 ? slots.length : index] = {
      seat,
      offer,
      state: replaced ? "changed" : "new",
    };
  }
  return slots.slice(0, slots.findLastIndex(({ state }) => state !== "closed") + 1);
}

/** The private message that a house bot sent with `offer`. */
function OfferMessage({ offer }: { offer: OpenOffer }) {
  const { locale } = useMessages();
  const { match, updates, muted } = useGame();
  const { maker } = offer;
  if (muted.includes(maker) || !match.seats.find(({ seat }) => seat === maker)?.houseBot)
    return null;
  const offerIndex = updates.findLastIndex(({ events }) =>
    events.some(
      ({ kind }) =>
        kind.case === "offerMade" && kind.value.offer && isSameOffer(kind.value.offer, offer),
    ),
  );
  const next = updates[offerIndex + 1]?.events[0]?.kind;
  if (next?.case !== "talked" || next.value.seat !== maker) return null;
  return <p class="pitch">{getTalkText(next.value, locale)}</p>;
}

function OfferCard({
  slot,
  controls: { sendTradeAction, openTrade },
}: {
  slot: OfferSlot;
  controls: Controls;
}) {
  const { table, things } = useMessages();
  const { me, names } = useGame();
  const task = useTask();
  const slow = useSlow(task.busy ? "answer" : undefined);
  const { seat, offer, state } = slot;
  const isOwn = offer.maker === me;
  const [give, get] = isOwn ? [offer.give, offer.get] : [offer.get, offer.give];
  const actionLabel = useRef("");
  const createClickHandler = (action: ActionInit, label: string) => () =>
    task.run(() => {
      actionLabel.current = label;
      return sendTradeAction(action);
    });
  const idle = !task.busy && state !== "closed";
  return (
    <li
      class={`${state === "closed" ? "" : isOwn ? "made" : "received"} offer-${state}`}
      data-partner={seat}
      aria-busy={task.busy}
    >
      <div class="offer-head">
        <SeatEmblem seat={seat} />
        <strong>
          {isOwn ? table.offerTo(names.seat(seat)) : table.offerFrom(names.seat(seat))}
        </strong>
        {(!isOwn || state === "closed") && <span class="ribbon">{table.offerStates[state]}</span>}
      </div>
      {!isOwn && <OfferMessage offer={offer} />}
      <p>{table.terms(things.goods(give, names), things.goods(get, names))}</p>
      <div class="buttons">
        {slow ? (
          <span role="status">{table.sendingMove(actionLabel.current)}</span>
        ) : isOwn ? (
          <button
            class="small"
            data-move="withdraw"
            disabled={!idle}
            onClick={createClickHandler(
              { kind: { case: "withdraw", value: { seat } } },
              table.withdraw,
            )}
          >
            {table.withdraw}
          </button>
        ) : (
          <>
            <button
              class="small primary"
              data-move="accept"
              data-hold={ACCEPT_HOLD_MS}
              disabled={!idle}
              onClick={createClickHandler(
                { kind: { case: "accept", value: { seat, offerId: offer.offerId } } },
                table.accept,
              )}
            >
              {table.accept}
            </button>
            <button class="small" disabled={!idle} onClick={() => openTrade?.(seat)}>
              {table.counter}
            </button>
            <button
              class="small"
              data-move="decline"
              disabled={!idle}
              onClick={createClickHandler(
                { kind: { case: "decline", value: { seat } } },
                table.decline,
              )}
            >
              {table.decline}
            </button>
          </>
        )}
      </div>
      <ErrorMessage error={task.error} names={names} />
    </li>
  );
}

/** The open offers that the player has sent or received. */
export function Offers({ controls }: { controls: Controls }) {
  const { table } = useMessages();
  const { view, me } = useGame();
  const previousSlots = useRef<OfferSlot[]>([]);
  const slots = useMemo(
    () => (previousSlots.current = assignOfferSlots(previousSlots.current, view.offers, me)),
    [view.offers, me],
  );
  if (!slots.length) return null;
  return (
    <ul class="offers" aria-label={table.offers}>
      {slots.map((slot) => (
        <OfferCard
          key={`${slot.offer.maker} ${slot.offer.receiver} ${slot.offer.offerId}`}
          slot={slot}
          controls={controls}
        />
      ))}
    </ul>
  );
}
