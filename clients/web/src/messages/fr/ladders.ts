import { UnratedReason } from "@diktat/client";

import type { ladders as english } from "../en/ladders";
import { things } from "./things";

const { many } = things;

export const ladders: typeof english = {
  play: "Jouer une partie classée",
  playHint: "Des rivaux à votre mesure, et une cote.",
  playAgain: "Autre partie classée",
  unratedRematch: "Revanche non classée",
  needsName: "Une cote est attachée à un nom : choisissez-en un d’abord.",
  waitTitle: "Recherche d’une partie classée",
  wait: {
    entering: "Inscription au classement…",
    waiting: "Recherche de joueurs de votre force…",
    leaving: "Arrêt de la recherche…",
    stopped: "La recherche s’est arrêtée.",
    failed: "La recherche s’est arrêtée.",
  },
  waitHint:
    "La partie démarre toute seule, pendule en marche. Abandonner, ou dépasser le temps trois fois de suite, vaut la dernière place.",
  botsAfter: (wait) => `Des bots maison prennent les places encore libres après ${wait}.`,
  noBotsHint: "Les bots maison ne jouent pas ici : la partie démarre quand la table est complète.",
  rated: "Classée",
  casual: "non classée",
  resignHint:
    "Cette partie est classée : abandonner vaut la dernière place, quel que soit le score.",
  resignConfirm: "Oui, abandonner et prendre la dernière place",
  place: (place, of) => `${place}${place === 1 ? "re" : "e"} place sur ${of}`,
  noPlace: "Arrêtée avant la fin",
  forfeited: "Qui laisse sa place à un bot finit derrière ceux qui restent.",
  unrated: {
    [UnratedReason.UNSPECIFIED]: "Non classée.",
    [UnratedReason.ABORTED]: "Non classée : l’opérateur a arrêté la partie.",
    [UnratedReason.WEAKENED_BOT]: "Non classée : un bot maison a joué en dessous de sa force.",
    [UnratedReason.VOIDED]: "Non classée : l’opérateur a annulé la partie.",
  },

  main: "Classement général",
  ladder: "Classement",
  standings: "Classement",
  rank: "Rang",
  player: "Joueur",
  rating: "Cote",
  yourRating: "Votre cote",
  gamesHeading: "Parties",
  games: (n) => many(n, "partie", "parties"),
  wins: (n) => many(n, "victoire", "victoires"),
  seats: (n) => many(n, "place", "places"),
  eachChoice: (time) => `${time} par décision`,
  byInvitation: "sur invitation",
  noHouseBots: "sans bots maison",
  privateRecords: "archives réservées aux membres",
  unranked: "sans rang",
  ends: (day) => `jusqu’au ${day}`,
  ended: (day) => `terminée le ${day}`,
  provisional: "provisoire",
  fixed: "une cote fixe",
  between: (under, over) => `entre ${under} et ${over}`,
  above: (bot) => `au-dessus de ${bot}`,
  below: (bot) => `en dessous de ${bot}`,
  levelWith: (bot) => `au niveau de ${bot}`,
  legend:
    "± donne l’incertitude d’une cote. Une cote provisoire est trop incertaine pour donner un rang. Un bot maison n’a de rang qu’après avoir joué ici.",
  rebuilding: "Les cotes sont en train d’être recalculées. Revenez dans un instant.",
  needsInvitation:
    "Pour y jouer une première fois, ouvrez le lien d’invitation de son organisateur.",
  invitationHint: "Il permet à quiconque de jouer dans cette ligue.",

  leagues: "Ligues",
  listTitle: "Classements et ligues",
  listHint: "Chacun a ses propres cotes. Une ligue sert à la saison d’un club, ou à un concours.",
  openLeague: "Ouvrir une ligue",
  leagueNeedsName: "Il faut un nom pour organiser une ligue : choisissez-en un d’abord.",
  leagueName: "Nom de la ligue",
  leagueId: "Nom court, pour son lien",
  lastDay: "Dernier jour (facultatif)",
  onlyInvited: "Réservée à ceux qui ont son lien d’invitation",
  publicRecordsOption: "Chacun peut revoir et télécharger ses parties",
  houseBotsOption: "Des bots maison prennent les places libres",
  waitOption: "Attente avant l’arrivée des bots maison",
  settings: "Réglages de la ligue",
  saveSettings: "Enregistrer les réglages",
  settingsSaved: "Les réglages sont enregistrés.",
  leagueHint:
    "Chacun peut voir son classement et suivre ses parties. Seules les options des bots maison et des archives pourront changer, et elle ne pourra pas être supprimée.",
  create: "Ouvrir la ligue",
  badId: "Nom court : écrivez 2 à 32 lettres sans accent, chiffres ou tirets, comme club-2027.",
  idTaken: "Une autre ligue a déjà ce nom court. Choisissez-en un autre.",
  pastDay: "Dernier jour : choisissez aujourd’hui ou plus tard.",
  tooMany: "Vous avez ouvert autant de ligues que ce serveur en permet à un joueur.",
};
