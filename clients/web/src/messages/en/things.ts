import type { Ability, Agent, Element } from "@diktat/client";

import { getAgentKind } from "../../pieces";
import { createGrammar, isNonEmpty, joinParts, getTranslation } from "../grammar";

const base = createGrammar({
  locale: "en-GB",
  nothing: "nothing",
  nouns: {
    citizen: ["Citizen", "Citizens"],
    guard: ["Guard", "Guards"],
    emissary: ["Emissary", "Emissaries"],
    spy: ["Spy token", "Spy tokens"],
    assassin: ["Assassin token", "Assassin tokens"],
    pp: ["PP", "PP"],
    vp: ["VP", "VP"],
    pawns: ["manoeuvre pawn", "manoeuvre pawns"],
  },
  marker: (sector) => `a ${sector} marker`,
  administrator: "the Administrator token",
});
const { bundle, many } = base;

const AN_AGENT = {
  citizen: "a Citizen",
  guard: "a Guard",
  emissary: "an Emissary",
  none: "an agent",
};

function formatAbility({ cost, gain, levy, looks, strikes }: Ability): string {
  const steps = joinParts(
    ", then ",
    isNonEmpty(gain) && `gain ${bundle(gain)}`,
    levy && `take up to ${levy} PP from each opponent`,
    looks && `take ${looks > 1 ? "up to " : ""}${many(looks, "look", "looks")}`,
    strikes && `make ${strikes > 1 ? "up to " : ""}${many(strikes, "strike", "strikes")}`,
  );
  return joinParts(" to ", isNonEmpty(cost) && `pay ${bundle(cost)}`, steps || "do nothing");
}

export const things = {
  ...base,
  anAgent: (agent: Agent) => AN_AGENT[getAgentKind(agent) ?? "none"],
  markerOf: (sector: string) => `${sector} marker`,
  powerOf: (faction?: string) => (faction ? `${faction} power` : "Faction power"),
  ability: formatAbility,
  /** Each effect of an element: when it works, and what it does. */
  effects(element: Element): string[] {
    const { onTake, development, special, manifestation, standing } = element;
    const effects = [
      onTake && `When taken: ${bundle(onTake)}.`,
      development && `Each cycle: ${bundle(development)}.`,
      special && `Special manoeuvre: ${formatAbility(special)}.`,
      manifestation && `Manifestation: ${formatAbility(manifestation)}.`,
      standing?.developDiscount && `Developing costs ${standing.developDiscount} PP less.`,
      standing?.bidBonus && `Bids count for ${standing.bidBonus} more.`,
      ...element.effects.map(({ sentence }) => getTranslation(sentence, "en")),
    ].filter((effect) => typeof effect === "string");
    return effects.length ? effects : ["No effect."];
  },
};
