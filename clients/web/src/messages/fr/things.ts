import type { Ability, Agent } from "@diktat/client";

import { getAgentKind } from "../../pieces";
import type { things as english } from "../en/things";
import { createGrammar, isNonEmpty, joinParts, getTranslation } from "../grammar";

/** A preposition merges with the « Le » or « Les » that begins a name. */
function contractPreposition(name: string, withLe: string, withLes: string): string | undefined {
  const [, plural, rest] = /^le(s?) (.+)/i.exec(name) ?? [];
  return rest && `${plural ? withLes : withLe} ${rest}`;
}

/** « de Polisec », but « d'Alice » and « des Halles ». */
export const de = (name: string) =>
  contractPreposition(name, "du", "des") ??
  (/^[aeiouàâéèêîôûœ]/i.test(name) ? `d’${name}` : `de ${name}`);

/** « à Polisec », but « aux Halles ». */
export const to = (name: string) => contractPreposition(name, "au", "aux") ?? `à ${name}`;

const base = createGrammar({
  locale: "fr",
  nothing: "rien",
  nouns: {
    citizen: ["Citoyen", "Citoyens"],
    guard: ["Garde", "Gardes"],
    emissary: ["Émissaire", "Émissaires"],
    spy: ["jeton Espion", "jetons Espion"],
    assassin: ["jeton Assassin", "jetons Assassin"],
    pp: ["PP", "PP"],
    vp: ["PV", "PV"],
    pawns: ["pion Manœuvre", "pions Manœuvre"],
  },
  marker: (sector) => `un marqueur ${de(sector)}`,
  administrator: "le jeton Administrateur",
});
const { bundle, many } = base;

function formatAbility({ cost, gain, levy, looks, strikes }: Ability): string {
  const upTo = (n: number) => (n > 1 ? "jusqu’à " : "");
  const steps = joinParts(
    ", puis ",
    isNonEmpty(gain) && `gagner ${bundle(gain)}`,
    levy && `prendre jusqu’à ${levy} PP à chaque adversaire`,
    looks && `espionner ${upTo(looks)}${many(looks, "élément", "éléments")}`,
    strikes && `assassiner ${upTo(strikes)}${many(strikes, "agent", "agents")}`,
  );
  return joinParts(" pour ", isNonEmpty(cost) && `payer ${bundle(cost)}`, steps || "ne rien faire");
}

export const things: typeof english = {
  ...base,
  anAgent(agent: Agent) {
    const kind = getAgentKind(agent);
    return `un ${kind ? base.noun(kind) : "agent"}`;
  },
  markerOf: (sector) => `Marqueur ${de(sector)}`,
  powerOf: (faction) => `Pouvoir ${de(faction ?? "la faction")}`,
  ability: formatAbility,
  effects(element) {
    const { onTake, development, special, manifestation, standing } = element;
    const effects = [
      onTake && `À la prise : ${bundle(onTake)}.`,
      development && `À chaque Cycle : ${bundle(development)}.`,
      special && `Manœuvre spéciale : ${formatAbility(special)}.`,
      manifestation && `Manifestation : ${formatAbility(manifestation)}.`,
      standing?.developDiscount && `Développer coûte ${standing.developDiscount} PP de moins.`,
      standing?.bidBonus && `Les mises valent ${standing.bidBonus} de plus.`,
      ...element.effects.map(({ sentence }) => getTranslation(sentence, "fr")),
    ].filter((effect) => typeof effect === "string");
    return effects.length ? effects : ["Sans effet."];
  },
};
