import { DiktatError, ErrorReason, type Event } from "@diktat/client";
import { createContext } from "preact";
import { useContext } from "preact/hooks";

import { FACTION, PIECE_KINDS } from "../pieces";
import { en, type Messages } from "./en";
import { fr } from "./fr";
import type { Names } from "./grammar";

export type { Messages as Words };

export const LANGUAGES = {
  en: { name: "English", messages: en },
  fr: { name: "Français", messages: fr },
};
export type Language = keyof typeof LANGUAGES;

/** Returns the first supported language in `tags`, or "en". */
export function pickLanguage(tags: readonly (string | undefined)[]): Language {
  const codes = tags.map((tag) => tag?.slice(0, 2).toLowerCase());
  return codes.find((code): code is Language => !!code && code in LANGUAGES) ?? "en";
}

export const LocaleContext = createContext<{
  messages: Messages;
  setLanguage?: (language: Language) => void;
}>({
  messages: en,
});

export const useMessages = () => useContext(LocaleContext).messages;

/** Formats an event as a sentence. Returns "" for a kind that this client does not know. */
export function formatEvent({ kind }: Event, messages: Messages, names: Names): string {
  if (!kind.case) return "";
  const sentence = messages.events[kind.case] as (event: unknown, names: Names) => string;
  return sentence(kind.value, names);
}

/**
 * Formats `error` from its reason and facts. Without `names`, ids in the facts are not resolved.
 */
export function formatError(error: unknown, messages: Messages, names?: Names): string {
  if (!(error instanceof DiktatError)) return messages.errors[ErrorReason.UNSPECIFIED] as string;
  const sentence = messages.errors[error.reason];
  if (typeof sentence === "string") return sentence;
  return sentence((fact) => {
    const value = error.facts[fact] ?? "?";
    return names ? formatFact(fact, value, messages, names) : value;
  });
}

function formatFact(fact: string, value: string, { things }: Messages, names: Names): string {
  switch (fact) {
    case "seat":
    case "maker":
    case "waiting":
      return things.list(value.split(", ").map(names.seat));
    case "sector":
      return names.sector(value);
    case "piece": {
      const kind = PIECE_KINDS.find((kind) => kind === value);
      return kind ? things.nouns(kind) : value;
    }
    case "element": {
      const [kind, id = ""] = value.split(":");
      if (kind === "faction") return names.element(FACTION);
      return kind === "card" ? names.card(Number(id)) : things.markerOf(names.sector(id));
    }
    default:
      return value;
  }
}
