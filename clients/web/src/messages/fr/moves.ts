import { Question } from "@diktat/client";

import type { moves as english } from "../en/moves";
import { things, to } from "./things";

const { count, many } = things;

export const moves: typeof english = {
  waiting: (who, question, several) =>
    `${who} ` +
    {
      [Question.UNSPECIFIED]: several ? "décident" : "décide",
      [Question.FIRST]: "désigne qui commence",
      [Question.MANOEUVRE]: "choisit une Manœuvre",
      [Question.LOOK]: "espionne",
      [Question.STRIKE]: "choisit sa victime",
      [Question.RESOLVE]: "choisit un secteur à résoudre",
      [Question.BID]: several ? "misent en secret" : "mise en secret",
      [Question.TAKE]: "choisit un Trophée",
      [Question.CHOOSE]: "répond à un effet",
    }[question],
  meanwhile: "En attendant, touchez une carte, un secteur ou une Cabale pour en savoir plus.",
  back: "Retour",
  unknown: "La partie pose une question que cette page ne connaît pas.",
  playDefault: "Jouer le coup par défaut",

  first: "Qui commence ?",
  goesFirst: (seat) => `${seat} commence`,
  firstHint:
    "Vous êtes l’Administrateur. Jouer tôt assure une place dans un secteur ; jouer tard donne le dernier mot.",

  manoeuvre: "Choisissez une Manœuvre",
  manoeuvreHint: (pawns) =>
    `Encore ${many(pawns, "tour", "tours")} dans ce Cycle. Les cartes donnent des PV : pour en gagner une, ayez le plus d’Émissaires dans son secteur.`,
  sendBrief: "Agents face cachée",
  spyBrief: (n) => many(n, "élément", "éléments"),
  strikeBrief: (n) => many(n, "agent", "agents"),
  extendBrief: "Gagner quelques PP",
  developBrief: (pp) => `${count("vp", 1)} contre ${count("pp", pp)}`,
  cannotSend: "Faute d’agent ou de place",
  cannotStrike: "Aucune cible",
  keepsTurn: "Vous gardez votre tour :",
  forPawn: "Prend votre tour :",

  where: "Où envoyer l’équipe ?",
  whereHint: "Choisissez un secteur de la ville. Ceux qui ont une carte à gagner valent le plus.",
  sendHere: "Envoyer ici",
  sendTo: (sector) => `Envoyer ici une équipe : ${sector}`,
  team: (sector) => `Votre équipe pour ${sector}`,
  teamHint:
    "Ajoutez les agents en partant du dessus. Vos rivaux n’en verront que le nombre. Touchez-en un pour le reprendre.",
  roles: { emissary: "gagne le secteur", guard: "piège l’assassin", citizen: "sert de leurre" },
  add: "Ajouter",
  takeBack: (agent, position) => `Reprendre le numéro ${position} : ${agent}`,
  emptyTeam: "Aucun agent",
  draft: "Votre pile, en partant du dessus",
  teamCut: "Un échange vous a pris des agents : l’équipe est plus petite que prévu.",
  sendingTeam: (agents, sector) => `${many(agents, "agent", "agents")} pour ${sector}`,
  shuffle: "Mélanger",
  confirmTeam: (agents) => (agents ? `Envoyer ${many(agents, "agent", "agents")}` : "Envoyer"),

  look: "Désignez ce que vous espionnez",
  lookHint:
    "Un agent en ville, ou la carte face cachée. Ce que vous voyez reste visible pour vous.",
  looksLeft: (n) => `Encore ${many(n, "élément", "éléments")}.`,
  lookAt: (what) => `Espionner : ${what}`,
  strike: "Désignez l’agent à assassiner",
  strikeHint: ({ bountyPp, penaltyPp }) =>
    `Un Émissaire vous rapporte ${count("pp", bountyPp)}. Un Garde vous coûte ${count("pp", penaltyPp)} et vous arrête. Un Citoyen disparaît, sans plus.`,
  strikesLeft: (n) => `Encore ${many(n, "assassinat", "assassinats")}.`,
  strikeAt: (what) => `Assassiner : ${what}`,
  stop: "S’en tenir là",

  extendHint: ({ extendPp, discardPp }) =>
    `Gagnez ${count("pp", extendPp)}, ou ${discardPp} en défaussant un pion. Les agents restés derrière le paravent sont perdus à la fin du Cycle.`,
  discardNothing: "Ne rien défausser",
  discard: (piece) => `Défausser ${piece}`,

  resolve: "Quel secteur résoudre ?",
  resolveHint:
    "Vous êtes l’Administrateur. Ses piles sont retournées, et les Émissaires décident. L’ordre compte quand une carte est liée à deux secteurs.",
  resolveHere: "Résoudre",

  bid: (sector) => `Misez pour ${sector}`,
  bidHint:
    "Vous êtes à égalité d’Émissaires. La plus forte mise se sert d’abord ; à mises égales, le Rang tranche. Gagnante ou non, toute mise est défaussée.",
  bidAmount: "Votre mise",
  sealBid: (pp) => `Miser ${count("pp", pp)} en secret`,

  take: (sector) => `Prenez un Trophée ${to(sector)}`,
  takeHint:
    "Chaque Émissaire y fait une prise, chacun son tour. Une carte donne des PV ; un marqueur, un avantage durable.",
  clearing: (slot) => `Renoncer ${to(slot)}`,
  youLose: "Vous perdez :",

  guide: "Comment jouer",
  chapters: (rules) => [
    [
      "Le but",
      `Avoir le plus de Points de Victoire (PV) après ${many(rules.cycles, "Cycle", "Cycles")}. La partie s’arrête plus tôt ${rules.suddenDeath ? "dès que" : "au terme d’un Cycle où"} quelqu’un a ${count("vp", rules.victoryVp)}. Les PV viennent surtout des cartes Opportunité, et s’achètent aussi en Points de Pouvoir (PP), l’argent de la ville.`,
    ],
    [
      "Les Manœuvres",
      `Chaque Cycle vous apporte de nouveaux agents, des PP et ${many(rules.manoeuvrePawns, "tour", "tours")}. L’essentiel est d’envoyer des équipes : des piles face cachée, dans un secteur, qui en accueille ${rules.stacksPerSector} au plus. Vous pouvez aussi espionner les piles, y assassiner un agent, ou amasser des PP. Chaque jeton Espion ou Assassin vous donne une cible de plus.`,
    ],
    [
      "La Résolution",
      "Quand tous les tours sont joués, on retourne les piles secteur par secteur. Qui y a le plus d’Émissaires se sert d’abord ; les ex æquo misent des PP en secret. Chaque Émissaire rapporte alors un Trophée : une carte liée au secteur, ou l’un de ses marqueurs d’Influence.",
    ],
    [
      "Ce qui reste",
      `D’un Cycle à l’autre, vous gardez PP, cartes et marqueurs, mais pas vos agents. Vous avez de la place pour les marqueurs de ${many(rules.influenceSlots, "secteur", "secteurs")}. Certaines cartes et certains marqueurs ont une capacité, qui sert une fois par Cycle : une Manœuvre spéciale prend votre tour, une Manifestation vous le laisse.`,
    ],
    [
      "La politique",
      `Parlez ou chuchotez à tout moment${rules.trading ? ", et proposez un échange depuis le plateau de Cabale d’un rival" : ""}. Nul n’est tenu par ses promesses.`,
    ],
  ],
  legend: ({ bountyPp, penaltyPp }) => ({
    emissary: `Gagne les secteurs et prend les Trophées. Vaut ${count("pp", bountyPp)} pour un assassin.`,
    guard: `Qui l’assassine vous verse ${count("pp", penaltyPp)}, et s’arrête.`,
    citizen: "Un leurre, qui fait paraître une pile plus forte.",
  }),
  unknownLegend:
    "Face cachée. Un agent que vous avez vu reste visible pour vous. Un petit insigne montre qui l’a espionné.",
};
