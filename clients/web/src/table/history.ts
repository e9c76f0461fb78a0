/** Derives from a seat's updates the history that its view does not contain. */

import type { Event, Update } from "@diktat/client";

/** Returns whether the first prompt at or after `index` was answered or timed out. */
export function isAnsweredSince(updates: readonly Update[], index: number): boolean {
  const first = updates.slice(index).find(({ prompt }) => prompt)?.prompt;
  return !!first && first.id !== updates.at(-1)?.prompt?.id;
}

/** Returns a unique key for the open prompt. A server restored from a backup can reuse its id. */
export function getPromptKey(updates: readonly Update[]): string | undefined {
  const id = updates.at(-1)?.prompt?.id;
  const first = id && updates.find(({ prompt }) => prompt?.id === id);
  return first ? `${id}.${first.tag}` : undefined;
}

/**
 * Returns the event of the default action played for `seat` on a timeout, until it next answers.
 */
export function findLastDefaultEvent(updates: readonly Update[], seat: string): Event | undefined {
  const index = updates.findLastIndex(
    ({ events: [first] }) => first?.kind.case === "timedOut" && first.kind.value.seat === seat,
  );
  return index < 0 || isAnsweredSince(updates, index) ? undefined : updates[index]?.events[1];
}
