/** Builds the log entries: one per event, except where adjacent events are merged or omitted. */

import { type Event, RunKind, type Update } from "@diktat/client";

import { formatEvent, type Words } from "../messages";
import { joinParts, getTranslation } from "../messages/grammar";
import { isRedundantTakeEvent, getPendingEffect } from "./effects";
import type { Game } from "./game";

export interface LogEntry {
  key: string;
  event: Event;
  /** Overrides the event's default text. */
  text?: string;
}

/** Builds the log entries of `update`, which must be an element of `updates`. */
export function buildLogEntries(
  update: Update,
  { pack, updates, names }: Pick<Game, "pack" | "updates" | "names">,
  messages: Words,
): LogEntry[] {
  const { cursor, events, view } = update;
  const hasEvent = (name: Event["kind"]["case"]) => events.some(({ kind }) => kind.case === name);
  return events.flatMap((event, index) => {
    const { kind } = event;
    const createEntries = (text?: string) => [{ key: `${cursor} ${index}`, event, text }];
    if (!kind.case || isRedundantTakeEvent(event) || (index === 1 && hasEvent("timedOut")))
      return [];
    if (kind.case === "sectorDone" && kind.value.winner !== undefined) return [];
    // Merge a timeout with its default action, so that the action is not read as the player's
    // choice.
    if (kind.case === "timedOut")
      return createEntries(
        events
          .slice(0, 2)
          .map((timeoutEvent) => formatEvent(timeoutEvent, messages, names))
          .join(" "),
      );
    if (kind.case === "stepDone" && kind.value.option) {
      const pending = getPendingEffect(pack, updates[updates.indexOf(update) - 1]?.view);
      const option = pending?.step.options[kind.value.option - 1];
      const quoted =
        option && messages.effects.chosen(getTranslation(option.sentence, messages.locale));
      return createEntries(joinParts(" ", formatEvent(event, messages, names), quoted));
    }
    if (kind.case === "runBegan" && kind.value.kind === RunKind.STRIKES)
      if (!view?.run && !hasEvent("agentStruck") && !hasEvent("strikeBlocked"))
        return createEntries(messages.table.nobodyToStrike(names.seat(kind.value.seat)));
    return createEntries();
  });
}
