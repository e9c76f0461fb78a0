import { type Choices, ManoeuvreKind } from "@diktat/client";

import { requireField } from "../../net/server";
import { getPieceKind } from "../../pieces";
import { useMessages } from "../../messages";
import { MANOEUVRE_ICONS } from "../Cabals";
import { getListedActions } from "../choices";
import { type Controls, type Intent, findPlayer, useGame } from "../game";
import { Abilities } from "./Abilities";
import { Option } from "./parts";

export interface PromptProps {
  choices: Choices;
  controls: Controls;
}

export function Manoeuvres({ choices, controls }: PromptProps) {
  const { setIntent, play } = controls;
  const { moves, table } = useMessages();
  const { view, me } = useGame();
  const player = findPlayer(view, me);
  const forecast = requireField(view.forecast);
  const [develop] = getListedActions(choices, "develop");
  const renderOption = (
    kind: ManoeuvreKind,
    intent: Intent,
    isEnabled: boolean,
    summary: string,
  ) => (
    <Option
      icon={MANOEUVRE_ICONS[kind]}
      title={table.manoeuvres[kind]}
      begins={intent.kind}
      onPick={isEnabled ? () => setIntent(intent) : undefined}
    >
      <span class={intent.kind === "send" || intent.kind === "extend" ? "brief" : ""}>
        {summary}
      </span>
    </Option>
  );
  return (
    <>
      <div class="options manoeuvres">
        {renderOption(
          ManoeuvreKind.SEND,
          { kind: "send", team: [] },
          !!choices.send,
          choices.send ? moves.sendBrief : moves.cannotSend,
        )}
        {renderOption(
          ManoeuvreKind.SPY,
          { kind: "spy" },
          !!choices.spy,
          moves.spyBrief(forecast.looks),
        )}
        {renderOption(
          ManoeuvreKind.ASSASSINATE,
          { kind: "assassinate" },
          !!choices.assassinate,
          choices.assassinate ? moves.strikeBrief(forecast.strikes) : moves.cannotStrike,
        )}
        {renderOption(
          ManoeuvreKind.EXTEND,
          { kind: "extend" },
          getListedActions(choices, "extend").length > 0,
          moves.extendBrief,
        )}
        <Option
          icon="vp"
          title={table.manoeuvres[ManoeuvreKind.DEVELOP]}
          move="develop"
          onPick={develop && (() => play(develop, table.manoeuvres[ManoeuvreKind.DEVELOP]))}
        >
          <span>{moves.developBrief(player?.developCost ?? 0)}</span>
        </Option>
      </div>
      <Abilities choices={choices} controls={controls} />
    </>
  );
}

export function Discards({ choices, controls: { play } }: PromptProps) {
  const { moves, things } = useMessages();
  return (
    <div class="options">
      {getListedActions(choices, "extend").map((action) => {
        const kind = getPieceKind(action.kind.value.discard);
        const title = kind ? moves.discard(things.count(kind, 1)) : moves.discardNothing;
        return (
          <Option
            key={kind}
            icon={kind ?? "pp"}
            title={title}
            move="extend"
            onPick={() => play(action, title)}
          />
        );
      })}
    </div>
  );
}
