/** Formats a completed effect step from the pack's `story` template for its kind. */

import type { StepDone } from "@diktat/client";

import { getAgentKind } from "../pieces";
import type { createGrammar, Names } from "./grammar";

interface Style {
  things: ReturnType<typeof createGrammar>;
  /** Formats a card's name for use within a sentence. */
  title: (name: string) => string;
  /** Maps each preposition that contracts with a following name to its formatter. */
  prepositions?: Map<string, (name: string) => string>;
}

export function formatStep(step: StepDone, names: Names, { things, title, prepositions }: Style) {
  const { element } = step;
  const agents = step.team.map(getAgentKind).map((kind) => (kind ? things.noun(kind) : "?"));
  const fields = new Map(
    Object.entries({
      seat: names.seat(step.seat),
      other: names.seat(step.other),
      sector: names.sector(step.sector),
      destination: names.sector(step.destination),
      stack: String(step.stack),
      position: String(step.position),
      option: String(step.option),
      team: agents.join(", "),
      gain: things.bundle(step.gain),
      element:
        element?.kind.case === "marker"
          ? things.aMarker(names.sector(element.kind.value))
          : title(names.element(element, step.other || step.seat)),
    }),
  );
  // Substitute in one pass, since a player's name may contain braces.
  return names
    .step(step.kind)
    .story.replace(/(\p{L}+ )?\{(\w+)\}/gu, (_, before: string | undefined, field: string) => {
      const value = fields.get(field) ?? "?";
      return prepositions?.get(before?.trim() ?? "")?.(value) ?? `${before ?? ""}${value}`;
    });
}
