import { create } from "@bufbuild/protobuf";
import { type Goods, GoodsSchema, type PlayerView, type View } from "@diktat/client";
import { useState } from "preact/hooks";

import { Icon, type IconName } from "../art/Icon";
import { requireField } from "../net/server";
import { getBundleEntries, PIECE_KINDS } from "../pieces";
import { Dialog } from "../ui/Dialog";
import { Stepper } from "../ui/fields";
import { ErrorMessage } from "../ui/Page";
import { useTask } from "../ui/tasks";
import { useMessages, type Words } from "../messages";
import { countMarkers } from "./elements";
import { type Controls, type Game, findPlayer, useGame } from "./game";
import { buildSeatKey, useSessionState } from "./sessionState";
import { useSlow } from "./slow";

/** The maximum count to request of a piece, since an opponent's holdings are hidden. */
const MAX_REQUESTED_COUNT = 999;
const SIDES = ["give", "get"] as const;
type Side = (typeof SIDES)[number];

/** The traded count of each item, by `TradeItem.key`. */
type ItemCounts = Partial<Record<string, number>>;

interface TradeItem {
  key: string;
  icon: IconName;
  name: string;
  /** Returns the maximum count that `player` could give. */
  getMaxCount: (player: PlayerView) => number;
}

/** Lists the keys of the items that any of `traders` may currently hold. */
const listItemKeys = ({ administrator }: View, traders: PlayerView[]) => [
  ...PIECE_KINDS,
  ...traders.flatMap(({ cards }) => cards.map(({ number }) => `card:${number}`)),
  ...traders.flatMap(({ slots }) => slots.map(({ sector }) => `marker:${sector}`)),
  ...(traders.some(({ seat }) => seat === administrator) ? ["administrator"] : []),
];

function createTradeItem(key: string, { view, names }: Game, { table, things }: Words): TradeItem {
  const [kind, id = ""] = key.split(":");
  const piece = PIECE_KINDS.find((candidate) => candidate === kind);
  if (piece) {
    const getMaxCount = (player: PlayerView) => player.screen?.[piece] ?? MAX_REQUESTED_COUNT;
    return { key, icon: piece, name: things.nouns(piece), getMaxCount };
  }
  if (kind === "card") {
    const getMaxCount = ({ cards }: PlayerView) =>
      cards.filter(({ number }) => number === +id).length;
    return { key, icon: kind, name: names.card(+id), getMaxCount };
  }
  if (kind === "marker") {
    const getMaxCount = (player: PlayerView) => countMarkers(player, id);
    return { key, icon: kind, name: things.markerOf(names.sector(id)), getMaxCount };
  }
  const getMaxCount = ({ seat }: PlayerView) => Number(seat === view.administrator);
  return { key, icon: "administrator", name: table.administrator, getMaxCount };
}

function toItemCounts(goods: Goods | undefined): ItemCounts {
  const counts: ItemCounts = goods?.administrator ? { administrator: 1 } : {};
  for (const [kind, count] of getBundleEntries(goods?.pieces)) counts[kind] = count;
  for (const card of goods?.cards ?? []) counts[`card:${card}`] = 1;
  for (const sector of goods?.markers ?? [])
    counts[`marker:${sector}`] = (counts[`marker:${sector}`] ?? 0) + 1;
  return counts;
}

function toGoods(counts: ItemCounts) {
  const listIds = (prefix: string) =>
    Object.entries(counts)
      .filter(([key]) => key.startsWith(prefix))
      .flatMap(([key, count = 0]) => Array<string>(count).fill(key.slice(prefix.length)));
  return {
    pieces: Object.fromEntries(PIECE_KINDS.map((kind) => [kind, counts[kind] ?? 0])),
    cards: listIds("card:").map(Number),
    markers: listIds("marker:"),
    administrator: !!counts.administrator,
  };
}

interface Props extends Pick<Controls, "sendTradeAction"> {
  partner: string;
  onClose: () => void;
}

/** The dialog's item counts. `from` identifies the open offers that initialized them. */
type Terms = Record<Side, ItemCounts> & { from: string };

function getOpenTerms({ offers }: View, partner: string): Terms {
  const receivedOffer = offers.find(({ maker }) => maker === partner);
  const sentOffer = offers.find(({ receiver }) => receiver === partner);
  return {
    from: `${receivedOffer?.offerId ?? 0} ${sentOffer?.offerId ?? 0}`,
    give: toItemCounts(receivedOffer?.get ?? sentOffer?.give),
    get: toItemCounts(receivedOffer?.give ?? sentOffer?.get),
  };
}

/**
 * The dialog for composing an offer. It starts from the saved draft, or else from the open offer
 * between the two seats. Game updates never change an amount or remove a row.
 */
export function TradeDialog({ partner, sendTradeAction, onClose }: Props) {
  const messages = useMessages();
  const { table, things } = messages;
  const game = useGame();
  const { match, view, me, names } = game;
  const task = useTask();
  const slow = useSlow(task.busy ? partner : undefined);
  const [savedTerms, updateSavedTerms] = useSessionState<Terms | null>(
    buildSeatKey(`terms.${partner}`, match.id, me),
    () => null,
  );
  const [terms, setTerms] = useState(() => {
    const open = getOpenTerms(view, partner);
    return savedTerms?.from === open.from ? savedTerms : open;
  });
  const owners = {
    give: requireField(findPlayer(view, me)),
    get: requireField(findPlayer(view, partner)),
  };
  const getAmount = (side: Side, { key }: TradeItem) => terms[side][key] ?? 0;
  const exceedsHoldings = (side: Side, item: TradeItem) =>
    getAmount(side, item) > item.getMaxCount(owners[side]);

  const [rows] = useState(() => new Set<string>());
  const selectedKeys = SIDES.flatMap((side) =>
    Object.keys(terms[side]).filter((key) => terms[side][key]),
  );
  for (const key of [...listItemKeys(view, [owners.give, owners.get]), ...selectedKeys])
    rows.add(key);
  const items = [...rows].map((key) => createTradeItem(key, game, messages));
  const missing = SIDES.flatMap((side) =>
    items
      .filter((item) => exceedsHoldings(side, item))
      .map((item) => {
        const [held, owner] = [item.getMaxCount(owners[side]), names.seat(partner)];
        return side === "give"
          ? table.youLack(item.name, held)
          : table.theyLack(owner, item.name, held);
      }),
  );
  const [give, get] = SIDES.map((side) => create(GoodsSchema, toGoods(terms[side])));

  function setAmount(side: Side, { key }: TradeItem, count: number) {
    const next = { ...terms, [side]: { ...terms[side], [key]: count } };
    setTerms(next);
    updateSavedTerms(() => next);
  }
  async function submitOffer() {
    await sendTradeAction({ kind: { case: "offer", value: { seat: partner, give, get } } });
    updateSavedTerms(() => null);
    onClose();
  }
  const headings = { give: table.youGive, get: table.youGet };

  return (
    <Dialog title={table.tradeWith(names.seat(partner))} onClose={onClose}>
      <form
        class="column"
        aria-busy={task.busy}
        onSubmit={(event) => {
          event.preventDefault();
          if (!missing.length) task.run(submitOffer);
        }}
      >
        <table class="terms" inert={task.busy}>
          <thead>
            <tr>
              <td />
              <th scope="col">{table.youGive}</th>
              <th scope="col">{table.youGet}</th>
            </tr>
          </thead>
          <tbody>
            {items.map((item) => (
              <tr key={item.key}>
                <th scope="row">
                  <div>
                    <Icon name={item.icon} />
                    <span>{item.name}</span>
                  </div>
                </th>
                {SIDES.map((side) => (
                  <td key={side} class={exceedsHoldings(side, item) ? "short" : ""}>
                    {(item.getMaxCount(owners[side]) > 0 ||
                      terms[side][item.key] !== undefined) && (
                      <Stepper
                        name={`${side} ${item.key}`}
                        label={`${headings[side]}, ${item.name}`}
                        value={getAmount(side, item)}
                        max={Math.max(getAmount(side, item), item.getMaxCount(owners[side]))}
                        onChange={(count) => setAmount(side, item, count)}
                      />
                    )}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
        <p class="hint">{table.offerHint}</p>
        <div class="sheet-foot">
          <ErrorMessage error={task.error} names={names} />
          {missing.length > 0 ? (
            <p class="problem" role="alert">
              {missing.join(" ")} {table.amendOffer}
            </p>
          ) : (
            <p class="summary">
              {table.terms(things.goods(give, names), things.goods(get, names))}
            </p>
          )}
          <button class="primary" data-move="offer" disabled={missing.length > 0}>
            {slow ? table.sending : table.makeOffer}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
