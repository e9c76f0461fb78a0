import type { MatchInfo, Pack } from "@diktat/client";

import { getLocalizedName } from "../names";
import { NUMBER_OPTIONS, SWITCH_OPTIONS } from "../options";
import { formatDuration } from "../ui/Countdown";
import { useMessages } from "../messages";

const ALWAYS_SHOWN = new Set(["cycles", "victoryVp"]);

/** The match settings: length, time limit, and the rule options that differ from the pack's. */
export function Settings({ match, pack }: { match: MatchInfo; pack: Pack }) {
  const messages = useMessages();
  const { ladders, lobby, locale } = messages;
  const { rules, timeLimit } = match;
  const options = [...NUMBER_OPTIONS.map(([name]) => name), ...SWITCH_OPTIONS]
    .filter((name) => ALWAYS_SHOWN.has(name) || rules?.[name] !== pack.rules?.[name])
    .map((name) => {
      const value = rules?.[name];
      return [
        lobby.options[name],
        typeof value === "number" ? value : value ? lobby.yes : lobby.no,
      ];
    });
  const clock = timeLimit ? formatDuration(Number(timeLimit.seconds), locale) : lobby.noClock;
  const ladder = match.ladderId ? [[ladders.ladder, match.ladderId]] : [];
  return (
    <>
      <dl class="settings">
        {[
          [lobby.pack, getLocalizedName(pack, messages)],
          ...options,
          [lobby.clock, clock],
          ...ladder,
        ].map(([term, value]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {match.chosenDeck && <p class="problem">{lobby.deckChosen}</p>}
    </>
  );
}
