/** The abilities that the player can use, and why the others cannot be. */

import { equals } from "@bufbuild/protobuf";
import { type Ability, ElementIdSchema, type PlayerView, Trigger } from "@diktat/client";

import { getBundleEntries, type Counts } from "../../pieces";
import { useMessages, type Words } from "../../messages";
import { isNonEmpty, getTranslation } from "../../messages/grammar";
import { getListedActions } from "../choices";
import { type Holding, listHoldings } from "../elements";
import { findPlayer, useGame } from "../game";
import type { PromptProps } from "./Manoeuvres";
import { Option } from "./parts";

const getAbilityEffect = ({ element }: Holding) =>
  element?.effects.find(({ trigger }) =>
    [Trigger.SPECIAL, Trigger.MANIFESTATION].includes(trigger),
  );

const getShorthandAbility = ({ element }: Holding) => element?.special ?? element?.manifestation;

/** Returns the likely reason why the server did not list an ability as legal. */
function getUnavailableReason(holding: Holding, player: PlayerView, { effects, things }: Words) {
  const effect = getAbilityEffect(holding);
  const ability = effect ?? getShorthandAbility(holding);
  if (!ability) return undefined;
  if (effect && holding.exhausted.includes(effect) && holding.spent) return effects.spent;
  if (holding.used) return effects.usedThisCycle;
  const held: Counts = { ...player.screen, vp: player.vp };
  if (getBundleEntries(ability.cost).some(([kind, count]) => count > (held[kind] ?? 0)))
    return effects.costs(things.bundle(ability.cost));
  return effect?.condition ? effects.conditionFails : effects.noEffect;
}

function Shorthand(props: { ability: Ability; keepsTurn: boolean; wasted: boolean }) {
  const { ability, keepsTurn, wasted } = props;
  const { moves, things } = useMessages();
  return (
    <span>
      <em>{keepsTurn ? moves.keepsTurn : moves.forPawn}</em>{" "}
      {things.ability(wasted && !hasOnlyStrikes(ability) ? { ...ability, strikes: 0 } : ability)}.
      {wasted && <em> {moves.cannotStrike}.</em>}
    </span>
  );
}

const hasOnlyStrikes = ({ gain, levy }: Ability) => !isNonEmpty(gain) && !levy;

export function Abilities({ choices, controls: { play } }: PromptProps) {
  const messages = useMessages();
  const { effects, locale } = messages;
  const { pack, view, me, names } = useGame();
  const player = findPlayer(view, me);
  if (!player) return null;
  const actions = getListedActions(choices, "manifest", "special");
  const holdings = listHoldings(player, pack, view, names).map((holding) => ({
    holding,
    action: actions.find(
      ({ kind: { value } }) => value.element && equals(ElementIdSchema, value.element, holding.id),
    ),
  }));
  const unavailableReasons = holdings.flatMap(({ holding, action }) => {
    const reason = !action && getUnavailableReason(holding, player, messages);
    return reason ? effects.barred(holding.name, reason) : [];
  });
  return (
    <>
      <div class="options abilities">
        {holdings.map(({ holding, action }) => {
          if (!action) return null;
          const keepsTurn = action.kind.case === "manifest";
          const name = names.element(holding.id, me);
          const ability = getShorthandAbility(holding);
          const wasted = !!ability?.strikes && !choices.assassinate;
          return (
            <Option
              key={name}
              icon="ability"
              style="ability"
              title={name}
              move={action.kind.case}
              onPick={wasted && hasOnlyStrikes(ability) ? undefined : () => play(action, name)}
            >
              {ability ? (
                <Shorthand ability={ability} keepsTurn={keepsTurn} wasted={wasted} />
              ) : (
                <span>
                  {getTranslation(getAbilityEffect(holding)?.sentence ?? [], locale)}{" "}
                  <em>{keepsTurn ? effects.keepsTurn : effects.takesTurn}</em>
                </span>
              )}
            </Option>
          );
        })}
      </div>
      {unavailableReasons.length > 0 && <p class="hint barred">{unavailableReasons.join(" ")}</p>}
    </>
  );
}
