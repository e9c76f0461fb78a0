import type { advice as english } from "../en/advice";
import { to } from "./things";

export const advice: typeof english = {
  hint: "Conseil",
  thinking: "Réflexion…",
  wouldPlay: "Le meilleur bot jouerait :",
  oddsAfter: (odds) => `Il estime alors vos chances de gagner à ${odds}.`,

  send: (team, sector) => `Envoyer ${team} ${to(sector)}`,
  agentAt: (position, stack) => `agent ${position}, ${stack}`,
  extend: (discard) => `Étendre son influence, en défaussant ${discard}`,
  use: (element) => `Utiliser : ${element}`,
  resolve: (sector) => `Résoudre ${sector}`,
  bid: (pp) => `Miser ${pp}`,
  take: (trophy) => `Prendre ${trophy}`,
  takeClearing: (trophy, slot) => `Prendre ${trophy}, en libérant ${slot}`,

  review: "Analyse : les chances, et les coups les plus coûteux",
  reviewing: "Analyse de la partie…",
  chart: "Les chances de gagner de chaque Cabale, étape par étape",
  costly: "Coups les plus coûteux",
  noneCostly: "Aucun coup n’a coûté cher.",
  atStep: (seat, step) => `${seat}, étape ${step}`,
  cost: (odds) => `Chances −${odds}.`,
  better: (move) => `Mieux : ${move}`,
};
