import { type MatchInfo, type Pack, Phase, type Update } from "@diktat/client";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { Icon } from "../art/Icon";
import { getColorIndex, createNames } from "../names";
import { requireField } from "../net/server";
import { Header } from "../ui/Page";
import { useMessages } from "../messages";
import { Cabals, Roster } from "./Cabals";
import { EventLog, Ticker } from "./EventLog";
import { City } from "./City";
import { Details } from "./Details";
import { hasStackTargets } from "./effects";
import { type Game, GameContext, findPlayer, type Subject, useControls, useGame } from "./game";
import { isHiddenTalk, useMuted } from "./muting";
import { PieceCounts, SeatEmblem } from "./parts";
import { useClickGuard } from "./clickGuard";
import { Results } from "./Report";
import { Track } from "./Track";

const PANES = [
  ["city", "city"],
  ["cabals", "vp"],
  ["chronicle", "talk"],
] as const;
type Pane = (typeof PANES)[number][0];

function Progress() {
  const { ladders, table } = useMessages();
  const { view, match } = useGame();
  const { cycles, victoryVp } = requireField(match.rules);
  const phase =
    view.phase === Phase.OVER
      ? "over"
      : view.phase === Phase.RESOLUTION
        ? "resolution"
        : "manoeuvres";
  return (
    <div class="progress">
      <h1>{table.cycle(view.cycle, cycles)}</h1>
      <ol>
        {(phase === "over" ? (["over"] as const) : (["manoeuvres", "resolution"] as const)).map(
          (phaseName) => (
            <li key={phaseName} aria-current={phaseName === phase ? "step" : undefined}>
              {table.phases[phaseName]}
            </li>
          ),
        )}
      </ol>
      {match.ladderId && <span class="rated">{ladders.rated}</span>}
      <span class="hint wide-only">{table.goal(victoryVp)}</span>
    </div>
  );
}

/** On a narrow screen, one pane shows at a time. */
function Panes({ pane, onChange }: { pane: Pane; onChange: (pane: Pane) => void }) {
  const { table } = useMessages();
  const { updates, me, muted } = useGame();
  const [readCount, setReadCount] = useState(updates.length);
  useEffect(() => {
    setReadCount((previous) =>
      pane === "chronicle" ? updates.length : Math.min(previous, updates.length),
    );
  }, [pane, updates.length]);
  const unread = updates
    .slice(pane === "chronicle" ? updates.length : readCount)
    .flatMap(({ events }) => events.filter((event) => !isHiddenTalk(event, muted)))
    .filter(({ kind }) => kind.case === "talked" && kind.value.seat !== me).length;
  return (
    <nav class="panes narrow-only">
      {PANES.map(([paneName, icon]) => (
        <button
          key={paneName}
          data-pane={paneName}
          aria-pressed={paneName === pane}
          onClick={() => onChange(paneName)}
        >
          <Icon name={icon} />
          {table[paneName]}
          {paneName === "chronicle" && unread > 0 && (
            <span class="unread" role="img" aria-label={table.unread(unread)}>
              {unread}
            </span>
          )}
        </button>
      ))}
    </nav>
  );
}

function Screen() {
  const { table } = useMessages();
  const { view, me, names, getSeatColor: colorIndex } = useGame();
  const player = findPlayer(view, view.viewer);
  if (!player?.screen || view.phase === Phase.OVER) return null;
  const title = player.seat === me ? table.screen : table.screenOf(names.seat(player.seat));
  return (
    <div class={`screen livery-${colorIndex(player.seat)}`}>
      <h2>
        <SeatEmblem seat={player.seat} />
        <span>{title}</span>
      </h2>
      <PieceCounts counts={player.screen} label={title} />
    </div>
  );
}

interface Props extends Pick<Game, "me" | "present"> {
  match: MatchInfo;
  pack: Pack;
  /** The view of the last update is rendered. */
  updates: readonly Update[];
  /** Shown in place of the city. */
  cover?: ComponentChildren;
  /** Additional buttons for the header. */
  tools?: ComponentChildren;
  /** The open offers, in their own region so that a new prompt does not shift them. */
  offers?: ComponentChildren;
  /** The chat form, shown under the event log. */
  talk?: ComponentChildren;
  /** The contents of the dock: the viewer's controls. */
  children: ComponentChildren;
}

/** Renders a live or replayed match from one viewer's perspective. */
export function Table(props: Props) {
  const { match, pack, updates, me, present, cover, tools, offers, talk, children } = props;
  const messages = useMessages();
  const controls = useControls();
  const [subject, inspect] = useState<Subject>();
  const [pane, setPane] = useState<Pane>("city");
  const last = requireField(updates.at(-1));
  const view = requireField(last.view);
  const names = useMemo(() => createNames(match, pack, messages), [match, pack, messages]);
  const muted = useMuted(match, me);
  const game = useMemo<Game>(
    () => ({
      match,
      pack,
      view,
      updates,
      me,
      present,
      muted,
      names,
      inspect,
      getSeatColor: (seat) => getColorIndex(match, pack, seat),
    }),
    [match, pack, view, updates, me, present, muted, names],
  );
  const [ended] = last.events.flatMap(({ kind }) =>
    kind.case === "gameEnded" ? [kind.value] : [],
  );

  const over = !!ended;
  const needsCity =
    over ||
    !!controls?.intent ||
    (!!controls?.choices && !!view.run) ||
    hasStackTargets(controls?.choices);
  useLayoutEffect(() => {
    // Do not switch panes at the end of the game while the chat input has focus.
    const typing = over && document.activeElement?.closest(".talk input");
    if (needsCity && !typing) setPane("city");
  }, [needsCity, over]);
  const root = useRef<HTMLDivElement>(null);
  useClickGuard(root);
  const board = useRef<HTMLDivElement>(null);
  const covered = !!ended || !!cover;
  useLayoutEffect(() => board.current?.scrollTo(0, 0), [covered]);

  return (
    <GameContext.Provider value={game}>
      <div class={`table showing-${pane}`} data-cursor={last.cursor} ref={root}>
        <Header>
          <Progress />
          <button
            class="quiet"
            aria-label={messages.moves.guide}
            onClick={() => inspect({ guide: true })}
          >
            <Icon name="help" />
            <span class="wide-only">{messages.moves.guide}</span>
          </button>
          {tools}
        </Header>
        <main>
          {offers}
          <section
            class={`dock ${controls?.choices ? "asked" : ""}`}
            aria-label={messages.table.dock}
          >
            <Ticker />
            <Screen />
            <div class="desk">{children}</div>
          </section>
          <Roster />
          <Panes pane={pane} onChange={setPane} />
          <div ref={board} class="board" tabIndex={covered ? 0 : undefined}>
            {ended ? (
              <Results ended={ended} />
            ) : (
              cover || (
                <>
                  <Track />
                  <City />
                </>
              )
            )}
          </div>
          <Cabals />
          <EventLog>{talk}</EventLog>
        </main>
        {subject && <Details subject={subject} />}
      </div>
    </GameContext.Provider>
  );
}
