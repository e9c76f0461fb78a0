import type { Update } from "@diktat/client";
import { useEffect, useState } from "preact/hooks";

import { Icon } from "../art/Icon";
import { createNames } from "../names";
import { isOver } from "../net/matchSubscription";
import { ErrorMessage, useTitle } from "../ui/Page";
import type { MatchSession } from "../matchSession";
import { formatEvent, useMessages } from "../messages";
import { useSubmission } from "./submission";
import { PostGame } from "./dock/PostGame";
import { useHint } from "./dock/Hint";
import { Prompt, Sending } from "./dock/Prompt";
import { Waiting } from "./dock/Waiting";
import { hasStackTargets } from "./effects";
import { type Controls, ControlsContext } from "./game";
import { isAnsweredSince, findLastDefaultEvent } from "./history";
import { buildSeatKey, useSessionState } from "./sessionState";
import { Menu } from "./Menu";
import { Offers } from "./Offers";
import { CycleReport } from "./Report";
import { useSlow } from "./slow";
import { Table } from "./Table";
import { Talk } from "./Talk";
import { TradeDialog } from "./TradeDialog";
import { findLastEndedCycle } from "./resolutions";

/** The delay after which a cycle report is dismissed automatically for a spectator. */
const REPORT_MS = 12_000;

const endsCycle = ({ events }: Update) => events.some(({ kind }) => kind.case === "cycleEnded");

/** Returns the last ended cycle, until its report is dismissed or the viewer plays. */
function useCycleReport(
  { match, subscription: { updates, initialCursor }, credential }: MatchSession,
  isPlaying: boolean,
): [cycle: number | undefined, dismiss: () => void] {
  const index = updates.findLastIndex(endsCycle);
  const tag = updates[index]?.tag ?? 0;
  const [dismissedTag, setDismissedTag] = useSessionState(
    buildSeatKey("report", match.id, credential?.seat),
    () => ((isPlaying ? isAnsweredSince(updates, index) : index < (initialCursor ?? 0)) ? tag : 0),
  );
  useEffect(() => {
    if (isPlaying) return;
    const timer = setTimeout(() => setDismissedTag(() => tag), REPORT_MS);
    return () => clearTimeout(timer);
  }, [isPlaying, tag, setDismissedTag]);
  return [
    tag === dismissedTag ? undefined : findLastEndedCycle(updates),
    () => setDismissedTag(() => tag),
  ];
}

/** The table of a running or finished match, for a seat or a spectator. */
export function LiveTable({ session }: { session: MatchSession }) {
  const messages = useMessages();
  const { lobby, table } = messages;
  const { match, pack, subscription, client, credential } = session;
  const matchId = match.id;
  const me = credential?.seat;
  const over = isOver(match);
  const seat = match.seats.find((info) => info.seat === me);
  const isPlaying = !over && !!seat && seat.houseBot === undefined;
  const last = subscription.updates.at(-1);
  const prompt = isPlaying ? last?.prompt : undefined;
  const names = createNames(match, pack, messages);

  const [partner, setPartner] = useState<string>();
  const [menuOpen, setMenuOpen] = useState(false);
  const [report, dismissReport] = useCycleReport(session, isPlaying);
  const { sending, error, ...submission } = useSubmission(session, dismissReport);
  const slow = useSlow(sending);
  const advice = useHint(session);
  const defaultEvent = isPlaying && findLastDefaultEvent(subscription.updates, seat.seat);
  useTitle(prompt ? `● ${table.yourTurn}` : match.name || lobby.untitled);

  const controls: Controls = {
    ...submission,
    choices: slow ? undefined : prompt?.choices,
    sendTradeAction: (action) => client.play.act({ matchId, action }),
    openTrade: match.rules?.trading ? setPartner : undefined,
  };

  const cover = report !== undefined && !over && !hasStackTargets(prompt?.choices) && (
    <CycleReport cycle={report}>
      <button class="primary" data-dismiss onClick={dismissReport}>
        {table.carryOn}
      </button>
    </CycleReport>
  );
  const tools = (
    <button class="quiet" aria-label={table.menu} onClick={() => setMenuOpen(true)}>
      <Icon name="menu" />
      <span class="wide-only">{table.menu}</span>
    </button>
  );
  const clock = last?.deadline && { until: last.deadline, skewMs: subscription.skewMs };

  return (
    <ControlsContext.Provider value={isPlaying ? controls : undefined}>
      <Table
        match={match}
        pack={pack}
        updates={subscription.updates}
        me={me}
        present={subscription.present}
        cover={cover}
        tools={tools}
        offers={isPlaying && <Offers controls={controls} />}
        talk={seat && <Talk session={session} open={isPlaying || (!over && seat.reclaimable)} />}
      >
        {defaultEvent && (
          <p class="remark" role="status">
            <strong>{table.youTimedOut}</strong> {formatEvent(defaultEvent, messages, names)}
          </p>
        )}
        {!over && <ErrorMessage error={error} names={names} />}
        {over ? (
          <PostGame session={session} />
        ) : prompt?.choices ? (
          <div class="prompt" data-prompt={prompt.id} aria-busy={sending !== undefined}>
            {slow && sending ? (
              <Sending label={sending} clock={clock} />
            ) : (
              <Prompt
                choices={prompt.choices}
                controls={controls}
                clock={clock}
                promptId={prompt.id}
                advice={advice}
              />
            )}
          </div>
        ) : (
          <Waiting session={session} clock={clock} />
        )}
        {isPlaying && partner && (
          <TradeDialog
            key={partner}
            partner={partner}
            sendTradeAction={controls.sendTradeAction}
            onClose={() => setPartner(undefined)}
          />
        )}
        {menuOpen && (
          <Menu session={session} isPlaying={isPlaying} onClose={() => setMenuOpen(false)} />
        )}
      </Table>
    </ControlsContext.Provider>
  );
}
