import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";

import { useMessages } from "../messages";
import { useGame } from "./game";
import { buildLogEntries } from "./logEntries";
import { isHiddenTalk } from "./muting";
import { EventSentence } from "./parts";

const MAX_LINES = 600;
/** The log scrolls automatically while its scroll position is within this distance of the end. */
const AUTO_SCROLL_THRESHOLD_PIXELS = 60;

/** The log of all events, including chat. */
export function EventLog({ children }: { children: ComponentChildren }) {
  const messages = useMessages();
  const { table } = messages;
  const { pack, updates, muted, names } = useGame();
  const lines = useMemo(
    () =>
      updates
        .flatMap((update) => buildLogEntries(update, { pack, updates, names }, messages))
        .filter(({ event }) => !isHiddenTalk(event, muted))
        .slice(-MAX_LINES)
        .map(({ key, ...line }) => <EventSentence key={key} {...line} />),
    [pack, updates, muted, messages, names],
  );
  const scroller = useRef<HTMLDivElement>(null);
  const autoScroll = useRef(true);
  const lastTop = useRef(0);
  function scrollToEnd() {
    if (autoScroll.current) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  }
  useLayoutEffect(scrollToEnd);
  useEffect(() => {
    const observer = new ResizeObserver(scrollToEnd);
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);
  return (
    <section class="chronicle" aria-label={table.chronicle}>
      <h2>{table.chronicle}</h2>
      <div
        ref={scroller}
        class="lines"
        role="log"
        aria-live="off"
        aria-label={table.chronicle}
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          // A resize also fires `scroll`, so only scrolling up disables auto-scroll.
          if (scrollHeight - scrollTop - clientHeight < AUTO_SCROLL_THRESHOLD_PIXELS)
            autoScroll.current = true;
          else if (scrollTop < lastTop.current) autoScroll.current = false;
          lastTop.current = scrollTop;
        }}
      >
        {lines}
      </div>
      {children}
    </section>
  );
}

const TICKER_LINE_COUNT = 2;

/** The latest events, beside the prompt. This is the live region for screen readers. */
export function Ticker() {
  const messages = useMessages();
  const { pack, updates, muted, names } = useGame();
  const visibleUpdates = updates.filter(
    ({ events }) => !events.some((event) => isHiddenTalk(event, muted)),
  );
  const kinds = visibleUpdates.slice(-2).map(({ events }) => events[0]?.kind.case);
  // A bot sends its reason just before declining, and a narrow viewport shows only the last line.
  const explained = kinds[0] === "talked" && kinds[1] === "offerClosed";
  const lines = visibleUpdates
    .slice(explained ? -2 : -1)
    .reverse()
    .flatMap((update) => buildLogEntries(update, { pack, updates, names }, messages));
  return (
    <div class="ticker" aria-live="polite">
      {lines.map(({ key, ...line }, index) => (
        <div key={key} class={index < lines.length - TICKER_LINE_COUNT ? "unseen" : ""}>
          <EventSentence {...line} />
        </div>
      ))}
    </div>
  );
}
