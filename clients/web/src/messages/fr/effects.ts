import type { effects as english } from "../en/effects";
import { things } from "./things";

export const effects: typeof english = {
  youIs: (seat) => `Ici, « vous » désigne ${seat}.`,
  youAreOpponent: "Cet adversaire, c’est vous.",
  opponentIs: (seat) => `Cet adversaire est ${seat}.`,
  sectorIs: (sector) => `Ce secteur est ${sector}.`,
  pass: "Passer",
  pick: "Choisir",
  choose: (what) => `Choisir : ${what}`,
  pointAtAgent: "Touchez un agent en ville.",
  stack: (stack, agents) => `pile ${stack}, ${things.many(agents, "agent", "agents")}`,
  cannotPay: "Vous n’avez pas de quoi payer.",
  chosen: (option) => `Elle dit : « ${option} ».`,

  keepsTurn: "Vous gardez votre tour.",
  takesTurn: "Prend votre tour.",
  barred: (name, why) => `${name} : ${why}.`,
  spent: "ne sert plus de la partie",
  usedThisCycle: "a servi pendant ce Cycle",
  costs: (cost) => `il faut ${cost}`,
  conditionFails: "sa condition n’est pas remplie",
  noEffect: "sans effet pour l’instant",

  endowment: (gain) => `Au départ : ${gain}`,
  closed: "Fermé pour ce Cycle",
  marks: { revealed: "révélé", protected: "protégé", promoted: "compte comme Émissaire" },
  markLegend: {
    revealed: "Tous les joueurs connaissent cet agent.",
    protected: "Un assassinat lui ôte sa protection, l’épargne, et met fin aux assassinats.",
    promoted: "À la Résolution, il gagne le secteur et prend les Trophées comme un Émissaire.",
  },
  chapter: "Les effets",
  chapterText:
    "Chaque carte et chaque marqueur dit quand il agit. Certains répondent à un rival : vous pouvez donc avoir à choisir hors de votre tour. L’effet est alors affiché avec sa question.",
};
