/** The controls for the prompts of the Resolution phase. */

import { requireField } from "../../net/server";
import { Stepper } from "../../ui/fields";
import { useMessages } from "../../messages";
import { joinParts } from "../../messages/grammar";
import { getListedActions } from "../choices";
import { findCard, formatFaceLabel, getFace, countMarkers, omitTakeEffects } from "../elements";
import { findPlayer, useGame } from "../game";
import { Effects, NextMarker } from "../parts";
import type { PromptProps } from "./Manoeuvres";
import { Option } from "./parts";

export function SectorOptions({ choices, controls: { play } }: PromptProps) {
  const { moves } = useMessages();
  const { names } = useGame();
  return (
    <div class="options">
      {getListedActions(choices, "resolve").map((action) => {
        const { sector } = action.kind.value;
        return (
          <Option
            key={sector}
            icon="city"
            title={names.sector(sector)}
            move="resolve"
            onPick={() => play(action, `${moves.resolveHere} ${names.sector(sector)}`)}
          />
        );
      })}
    </div>
  );
}

export function Bid({ choices, controls: { bid, setBid, play } }: PromptProps) {
  const { moves, table, things } = useMessages();
  const { view, me } = useGame();
  const max = choices.bid?.maxPp ?? 0;
  const pp = Math.min(bid, max);
  const bonus = findPlayer(view, me)?.bidBonus;
  return (
    <form
      class="buttons bid"
      onSubmit={(event) => {
        event.preventDefault();
        play({ kind: { case: "bid", value: { pp } } }, moves.sealBid(pp));
      }}
    >
      <Stepper name="bid" label={moves.bidAmount} value={pp} max={max} onChange={setBid} />
      <span class="hint">
        {joinParts(" · ", `/ ${things.count("pp", max)}`, bonus && table.bidBonus(bonus))}
      </span>
      <button class="primary" data-move="bid">
        {moves.sealBid(pp)}
      </button>
    </form>
  );
}

/** With every slot in use, a marker is taken by choosing the slot to give up for it. */
function SlotClearOptions({
  choices,
  controls: { play },
  sector,
}: PromptProps & { sector: string }) {
  const { moves, table, things } = useMessages();
  const { match, pack, view, me, names } = useGame();
  const player = findPlayer(view, me);
  return (
    <div class="clearings">
      <p>
        <strong>{things.markerOf(names.sector(sector))}.</strong> <NextMarker sector={sector} />{" "}
        <em>{table.slotsFull(requireField(match.rules).influenceSlots)}</em>
      </p>
      <div class="options">
        {getListedActions(choices, "takeMarker").map((action) => {
          const { clear = "" } = action.kind.value;
          const markerCount = countMarkers(player, clear);
          const title = moves.clearing(
            `${names.sector(clear)} ${formatFaceLabel(pack, clear, markerCount)}`,
          );
          return (
            <Option
              key={clear}
              icon="trade"
              style="trophy"
              title={title}
              move="takeMarker"
              onPick={() => play(action, title)}
            >
              <span>
                <em>{moves.youLose}</em>{" "}
                <Effects element={omitTakeEffects(getFace(pack, clear, markerCount))} />
              </span>
            </Option>
          );
        })}
      </div>
    </div>
  );
}

export function RewardOptions({ choices, controls }: PromptProps) {
  const { things } = useMessages();
  const { pack, view, me, names } = useGame();
  const player = findPlayer(view, me);
  const sector = view.contest?.sector ?? "";
  const [marker] = getListedActions(choices, "takeMarker");
  const mustClear = marker?.kind.value.clear !== undefined;
  const face = formatFaceLabel(pack, sector, countMarkers(player, sector) + 1);
  const markerName = `${things.markerOf(names.sector(sector))} ${face}`;
  return (
    <>
      <div class="options">
        {getListedActions(choices, "takeCard").map((action) => {
          const { card } = action.kind.value;
          return (
            <Option
              key={card}
              icon="card"
              style="prize"
              title={`${names.card(card)} · +${things.count("vp", player?.nextCardVp ?? 0)}`}
              move="takeCard"
              onPick={() => controls.play(action, names.card(card))}
            >
              <Effects element={findCard(pack, card)?.element} />
            </Option>
          );
        })}
        {marker && !mustClear && (
          <Option
            icon="marker"
            style="trophy"
            title={markerName}
            move="takeMarker"
            onPick={() => controls.play(marker, markerName)}
          >
            <NextMarker sector={sector} />
          </Option>
        )}
      </div>
      {mustClear && <SlotClearOptions choices={choices} controls={controls} sector={sector} />}
    </>
  );
}
