import type { GetHintResponse } from "@diktat/client";
import { useState } from "preact/hooks";

import { Icon } from "../../art/Icon";
import { ErrorMessage } from "../../ui/Page";
import { useTask } from "../../ui/tasks";
import type { MatchSession } from "../../matchSession";
import { useMessages } from "../../messages";
import { formatPercent, getTranslation } from "../../messages/grammar";
import { useGame } from "../game";
import { formatMove } from "../moveNames";

const TIMEOUT_MS = 35_000;

function Advice({ hint: { action, reason, odds: winProbability } }: { hint: GetHintResponse }) {
  const messages = useMessages();
  const { advice, locale } = messages;
  return (
    <p class="remark advice">
      {advice.wouldPlay} <strong>{formatMove(action, useGame(), messages)}.</strong>{" "}
      {getTranslation(reason, locale)} {advice.oddsAfter(formatPercent(winProbability, locale))}
    </p>
  );
}

/** Returns the hint button and the element that shows the hint. Neither plays an action. */
export function useHint({ match, subscription: { updates }, client, credential }: MatchSession) {
  const { advice } = useMessages();
  const task = useTask();
  const [request, setRequest] = useState<{ position: string; hint?: GetHintResponse }>();
  const isOnlyHuman = match.seats.every(
    ({ seat, houseBot, reclaimable }) => seat === credential?.seat || (houseBot && !reclaimable),
  );
  if (match.ladderId || !isOnlyHuman) return {};

  // A trade changes the position without changing the prompt id.
  const lastTradeIndex = updates.findLastIndex(({ events }) =>
    events.some(({ kind }) => kind.case === "traded"),
  );
  const position = `${updates.at(-1)?.prompt?.id ?? 0} ${lastTradeIndex}`;
  const current = request?.position === position ? request : undefined;
  async function requestHint() {
    setRequest({ position });
    const hint = await client.play.getHint({ matchId: match.id }, { timeoutMs: TIMEOUT_MS });
    setRequest({ position, hint });
  }
  return {
    button: (
      <button
        class="small"
        data-hint
        aria-expanded={!!current?.hint}
        onClick={() => (current?.hint ? setRequest(undefined) : task.run(requestHint))}
      >
        <Icon name="bot" />
        <span>{advice.hint}</span>
      </button>
    ),
    answer: (
      <div class="hinted" role="status">
        {current?.hint && <Advice hint={current.hint} />}
        {current && task.busy && <p class="remark">{advice.thinking}</p>}
        {current && <ErrorMessage error={task.error} />}
      </div>
    ),
  };
}
