import { ErrorReason as Reason } from "@diktat/client";

import type { ErrorMessages } from "../grammar";
import { to } from "./things";

const FIELDS = new Map([
  ["name", "Ce nom n’est pas accepté. Écrivez-le sur une ligne, en caractères visibles."],
  ["text", "Ce message n’est pas accepté. Écrivez-le sur une ligne, en caractères visibles."],
  ["to", "Vous ne pouvez pas chuchoter à ce joueur. Choisissez-en un autre."],
  ["time_limit", "Ce temps par décision n’est pas permis. Choisissez-en un autre."],
]);

export const errors: ErrorMessages = {
  [Reason.UNSPECIFIED]: "Le serveur est injoignable. Vérifiez votre connexion, puis réessayez.",
  [Reason.GAME_OVER]: "La partie est terminée.",
  [Reason.NOT_YOUR_CHOICE]: (fact) => `La partie attend ${fact("waiting")}.`,
  [Reason.WRONG_ACTION]: "La partie vous demande autre chose à présent.",
  [Reason.MALFORMED_ACTION]: "Ce coup n’est pas possible.",
  [Reason.UNKNOWN_SEAT]: (fact) => `${fact("seat")} n’est pas à cette table.`,
  [Reason.UNKNOWN_SECTOR]: (fact) => `La ville n’a pas de secteur ${fact("sector")}.`,
  [Reason.SECTOR_CLOSED]: (fact) => `Le secteur ${fact("sector")} est fermé.`,
  [Reason.SECTOR_FULL]: (fact) => `${fact("sector")} ne peut plus recevoir de pile.`,
  [Reason.SECTOR_EMPTY]: (fact) => `Il n’y a aucune pile ${to(fact("sector"))}.`,
  [Reason.EMPTY_TEAM]: "Une équipe compte au moins un agent.",
  [Reason.NOT_ENOUGH_PIECES]: (fact) =>
    `Il vous manque des ${fact("piece")} : il en faut ${fact("needed")}, et vous en avez ${fact("held")}.`,
  [Reason.NO_SUCH_AGENT]: (fact) => `Cet agent n’est plus ${to(fact("sector"))}.`,
  [Reason.OWN_AGENT]: "Vous ne pouvez assassiner que des agents adverses.",
  [Reason.ELEMENT_NOT_OWNED]: (fact) => `${fact("seat")} ne possède pas « ${fact("element")} ».`,
  [Reason.NO_SUCH_ABILITY]: (fact) => `« ${fact("element")} » n’a pas cette capacité.`,
  [Reason.ABILITY_USED]: (fact) => `« ${fact("element")} » a déjà servi.`,
  [Reason.NO_SUCH_TROPHY]: (fact) => `Ce Trophée n’est pas disponible ${to(fact("sector"))}.`,
  [Reason.NO_FREE_SLOT]: (fact) => `${fact("seat")} n’a plus d’emplacement d’Influence libre.`,
  [Reason.NEEDLESS_CLEARING]: "Ce marqueur a déjà sa place : aucun emplacement n’est à vider.",
  [Reason.NOT_ADMINISTRATOR]: (fact) => `${fact("seat")} n’a pas le jeton Administrateur.`,
  [Reason.TRADING_OFF]: "Cette table n’autorise pas les échanges.",
  [Reason.OFFER_TO_SELF]: "Une offre s’adresse à un autre joueur.",
  [Reason.EMPTY_OFFER]: "Une offre doit donner ou demander quelque chose.",
  [Reason.NO_SUCH_OFFER]: (fact) => `${fact("maker")} n’a plus cette offre en cours.`,
  [Reason.OFFER_REPLACED]: (fact) =>
    `${fact("maker")} vient de modifier son offre. Lisez la nouvelle.`,
  [Reason.CONDITION_NOT_MET]: (fact) => `La condition de « ${fact("element")} » n’est pas remplie.`,
  [Reason.NO_SUCH_OPTION]: "Ce choix n’est plus possible. Choisissez de nouveau.",
  [Reason.INVALID_REQUEST]: (fact) =>
    FIELDS.get(fact("field")) ?? "Le serveur n’accepte pas cette demande. Rechargez la page.",
  [Reason.INVALID_SETUP]:
    "Aucune partie n’est possible avec ces réglages. Le paquet manque peut-être de cartes.",
  [Reason.MATCH_NOT_FOUND]:
    "Cette table est introuvable. Si elle est privée, demandez son lien d’invitation complet.",
  [Reason.PACK_NOT_FOUND]: (fact) => `Ce serveur n’a pas le matériel ${fact("pack")}.`,
  [Reason.BOT_NOT_FOUND]: (fact) => `Ce serveur n’a pas de bot ${fact("bot")}.`,
  [Reason.CURSOR_AHEAD]: "Le serveur est revenu à un coup antérieur. Rechargez la page.",
  [Reason.TOKEN_REQUIRED]: "Il faut une place à cette table pour cela.",
  [Reason.TOKEN_INVALID]: "Cette place n’est plus la vôtre.",
  [Reason.API_KEY_REQUIRED]: "Ce serveur n’ouvre de table qu’avec une clé d’accès valide.",
  [Reason.SEAT_ONLY]: "Seul un joueur assis à la table peut le faire.",
  [Reason.HOST_ONLY]: "Seul l’hôte peut le faire.",
  [Reason.PLAYER_NOT_FOUND]: "Ce joueur n’existe pas.",
  [Reason.LADDER_NOT_FOUND]: "Ce classement n’existe pas.",
  [Reason.NAME_TAKEN]: "Ce nom est déjà pris. Choisissez-en un autre.",
  [Reason.PLAYER_KEY_REQUIRED]: "Choisissez d’abord un nom.",
  [Reason.PLAYER_KEY_INVALID]:
    "Cette clé n’est celle d’aucun joueur. Elle a peut-être été remplacée.",
  [Reason.BANNED]: "L’administration du serveur vous a exclu.",
  [Reason.REGISTRATION_CLOSED]:
    "Ce serveur n’accepte pas de nouveau nom. Adressez-vous à son administration.",
  [Reason.INVITATION_REQUIRED]: "Ce classement est sur invitation.",
  [Reason.OWNER_ONLY]: "Seul son propriétaire peut faire cela.",
  [Reason.MEMBERS_ONLY]:
    "Seuls les membres de cette ligue peuvent revoir ou télécharger ses parties.",
  [Reason.LADDER_ENDED]: "Ce classement est clos.",
  [Reason.DROPPED_OUT]:
    "Votre temps s’est écoulé lors de la dernière partie, et la recherche est arrêtée.",
  [Reason.HINT_NOT_ALLOWED]: "Les conseils sont réservés aux parties non classées contre des bots.",
  [Reason.REPLACED]: "Vous cherchez déjà une partie ailleurs.",
  [Reason.TOKEN_IN_USE]: "Cela n’a pas fonctionné. Veuillez réessayer.",
  [Reason.NOT_STARTED]: "La partie n’a pas commencé.",
  [Reason.ALREADY_STARTED]: "La partie a déjà commencé.",
  [Reason.NOT_OVER]: "Cette partie garde ses secrets jusqu’à sa fin.",
  [Reason.MATCH_FULL]: "Toutes les places sont prises.",
  [Reason.FACTION_TAKEN]: "Cette faction vient d’être prise. Choisissez-en une autre.",
  [Reason.TOO_FEW_PLAYERS]: "Une partie demande au moins deux joueurs.",
  [Reason.STALE_PROMPT]: "Trop tard : la partie a avancé.",
  [Reason.SEAT_HELD_BY_BOT]: "Un bot joue à votre place. Reprenez-la d’abord.",
  [Reason.SEAT_GIVEN_UP]: "Cette place appartient désormais à un bot.",
  [Reason.QUOTA_SPENT]: (fact) => `Vous avez atteint la limite de cette partie (${fact("value")}).`,
  [Reason.RATE_LIMITED]: "Trop de demandes à la fois. Patientez un instant.",
  [Reason.LIMIT_REACHED]: (fact) =>
    `Le serveur n’en permet que ${fact("value")} à la fois. Fermez une table, ou réessayez plus tard.`,
  [Reason.OVERLOADED]: "Le serveur est trop occupé pour cela. Réessayez bientôt.",
  [Reason.STORE_UNAVAILABLE]:
    "Le serveur ne peut rien enregistrer pour l’instant. Réessayez bientôt.",
  [Reason.SHUTTING_DOWN]: "Le serveur redémarre. Réessayez bientôt.",
  [Reason.READER_TOO_SLOW]: "La connexion était trop lente. Rechargez la page.",
  [Reason.MATCH_DAMAGED]: "Le serveur ne peut plus lire cette partie.",
  [Reason.INTERNAL]: "Le serveur a rencontré une erreur.",
};
