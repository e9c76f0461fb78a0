import { AbortReason, Agent, HandoverReason, OfferFate, RunKind, WonBy } from "@diktat/client";

import { getAbilityCost, getPieceKind } from "../../pieces";
import { isNonEmpty, joinParts, type Narration, hasPublicGoods } from "../grammar";
import { formatStep } from "../stepTemplate";
import { de, things, to } from "./things";

const { anAgent, bundle, count, goods, list, many } = things;

const STYLE = {
  things,
  title: (name: string) => `« ${name} »`,
  prepositions: new Map([
    ["à", to],
    ["de", de],
  ]),
};

export const events: Narration = {
  cycleBegan: (e) => `Cycle ${e.cycle}`,
  developmentReceived: (e, n) => `${n.seat(e.seat)} reçoit ${bundle(e.gain)}.`,
  administratorReclaimed: (e, n) => `${n.seat(e.seat)} reprend le jeton Administrateur.`,
  firstNamed: (e, n) =>
    e.seat === e.first
      ? `${n.seat(e.seat)} choisit de commencer.`
      : `${n.seat(e.seat)} désigne ${n.seat(e.first)} pour commencer.`,
  teamSent: (e, n) =>
    `${n.seat(e.seat)} envoie ${many(e.team.length, "agent", "agents")} ${to(n.sector(e.sector))}.`,
  runBegan: (e, n) =>
    e.kind === RunKind.LOOKS
      ? `${n.seat(e.seat)} peut espionner ${many(e.allowance, "élément", "éléments")}.`
      : `${n.seat(e.seat)} peut assassiner ${many(e.allowance, "agent", "agents")}.`,
  agentSpied: (e, n) =>
    `${n.seat(e.seat)} regarde l’agent ${e.position} ${de(n.seat(e.owner))} ${to(n.sector(e.sector))}` +
    (e.agent === Agent.HIDDEN ? "." : ` : ${anAgent(e.agent)}.`),
  cardSpied: (e, n) =>
    `${n.seat(e.seat)} regarde la carte face cachée${e.card === undefined ? "" : ` : ${n.card(e.card)}`}.`,
  agentStruck: (e, n) =>
    `${n.seat(e.seat)} assassine ${anAgent(e.agent)} ${de(n.seat(e.owner))} ${to(n.sector(e.sector))}` +
    (e.pp ? ` et ${e.agent === Agent.GUARD ? "paie" : "gagne"} ${count("pp", e.pp)}.` : "."),
  runStopped: (e, n) => `${n.seat(e.seat)} s’en tient là.`,
  influenceExtended(e, n) {
    const kind = getPieceKind(e.piece);
    const discard = e.discarded
      ? ` en défaussant ${kind ? count(kind, 1) : "un pion en secret"}`
      : "";
    return `${n.seat(e.seat)} étend son influence et gagne ${count("pp", e.pp)}${discard}.`;
  },
  cabalDeveloped: (e, n) =>
    `${n.seat(e.seat)} développe sa Cabale : paie ${count("pp", e.pp)} et gagne ${count("vp", 1)}.`,
  abilityUsed: (e, n) =>
    `${n.seat(e.seat)} ${list(
      [
        `utilise « ${n.element(e.element, e.seat)} »`,
        isNonEmpty(getAbilityCost(e)) ? `paie ${bundle(getAbilityCost(e))}` : "",
        isNonEmpty(e.gain) ? `gagne ${bundle(e.gain)}` : "",
      ].filter(Boolean),
    )}.`,
  effectFired: (e, n) =>
    isNonEmpty(e.gain)
      ? `« ${n.element(e.element, e.seat)} » rapporte ${bundle(e.gain)} ${to(n.seat(e.seat))}.`
      : `« ${n.element(e.element, e.seat)} » agit pour ${n.seat(e.seat)}.`,
  stepDone: (e, n) => formatStep(e, n, STYLE) || `Un effet agit pour ${n.seat(e.seat)}.`,
  stepPassed: (e, n) => `${n.seat(e.seat)} passe.`,
  stepHadNoEffect: (e, n) =>
    e.other
      ? `Rien ne se passe : ${n.seat(e.other)} n’a rien de tel à céder.`
      : `Pour ${n.seat(e.seat)}, une étape de « ${n.element(e.element, e.seat)} » reste sans effet.`,
  strikeBlocked: (e, n) =>
    `${n.seat(e.seat)} s’en prend à l’agent ${e.position} ${de(n.seat(e.owner))} ${to(n.sector(e.sector))}, qui était protégé et survit.`,
  levyPaid: (e, n) => `${n.seat(e.payer)} verse ${count("pp", e.pp)} ${to(n.seat(e.seat))}.`,
  resolutionBegan: (e, n) => `La Résolution commence. La carte cachée est « ${n.card(e.card)} ».`,
  sectorRevealed: (e, n) => `${n.seat(e.seat)} retourne les piles ${de(n.sector(e.sector))}.`,
  struggleBegan: (e, n) =>
    `${list(e.seats.map(n.seat))} ont autant d’Émissaires : lutte de pouvoir.`,
  bidPlaced: (e, n) =>
    `${n.seat(e.seat)} mise ${e.pp === undefined ? "" : `${count("pp", e.pp)} `}en secret.`,
  bidsShown: (e, n) =>
    `Mises : ${list(e.bids.map((b) => `${n.seat(b.seat)} ${count("pp", b.pp)}${b.bonus ? ` + ${b.bonus} de bonus` : ""}`))}.`,
  sectorWon(e, n) {
    const wins = `${n.seat(e.seat)} remporte ${n.sector(e.sector)}`;
    if (e.wonBy === WonBy.BID) return `${wins} avec la plus forte mise.`;
    if (e.wonBy === WonBy.RANK) return `${wins} grâce à son Rang, à mises égales.`;
    const [most = 0, ...others] = e.claims.map((claim) => claim.emissaries);
    const against = others.length ? ` contre ${list(others.map(String))}` : ", sans opposition";
    return `${wins} avec ${count("emissary", most)}${against}.`;
  },
  cardTaken(e, n) {
    const prize = joinParts(
      " plus ",
      e.vp && count("vp", e.vp),
      isNonEmpty(e.gain) && bundle(e.gain),
    );
    return `${n.seat(e.seat)} prend « ${n.card(e.card)} »${prize && ` et gagne ${prize}`}.`;
  },
  slotCleared: (e, n) =>
    `${n.seat(e.seat)} rend ${many(e.markers, "marqueur", "marqueurs")} ${to(n.sector(e.sector))} pour faire de la place.`,
  markerTaken: (e, n) =>
    `${n.seat(e.seat)} prend un marqueur ${de(n.sector(e.sector))}${e.markers > 1 ? ` (${e.markers} en tout)` : ""}${isNonEmpty(e.gain) ? ` et gagne ${bundle(e.gain)}` : ""}.`,
  sectorDone: (e, n) =>
    e.winner === undefined
      ? `Personne ne remporte ${n.sector(e.sector)} : aucun Émissaire n’y était.`
      : `Le secteur ${de(n.sector(e.sector))} est résolu.`,
  cycleEnded: (e, n) =>
    joinParts(
      " ",
      `Le Cycle ${e.cycle} s’achève.`,
      e.discardedCards.length &&
        `Personne n’a pris ${list(e.discardedCards.map((card) => `« ${n.card(card)} »`))}.`,
    ),
  gameEnded: (e, n) =>
    `${list(e.winners.map(n.seat))} ${e.winners.length > 1 ? "se partagent" : "s’empare de"} la ville.`,
  offerMade: ({ offer }, n) =>
    offer
      ? `${n.seat(offer.maker)} propose ${to(n.seat(offer.receiver))} : ${goods(offer.give, n)} contre ${goods(offer.get, n)}.`
      : "",
  offerClosed(e, n) {
    const [maker, receiver] = [n.seat(e.maker), n.seat(e.receiver)];
    if (e.fate === OfferFate.DECLINED) return `${receiver} refuse l’offre ${de(maker)}.`;
    if (e.fate === OfferFate.WITHDRAWN) return `${maker} retire son offre ${to(receiver)}.`;
    return `L’offre ${de(maker)} ${to(receiver)} expire.`;
  },
  traded(e, n) {
    const [maker, receiver] = [n.seat(e.maker), n.seat(e.receiver)];
    if (e.whole)
      return `${maker} échange avec ${receiver} : ${goods(e.give, n)} contre ${goods(e.get, n)}.`;
    return joinParts(
      " ",
      `${maker} et ${receiver} font un échange derrière leurs paravents.`,
      hasPublicGoods(e.give) && `${receiver} reçoit ${goods(e.give, n)}.`,
      hasPublicGoods(e.get) && `${maker} reçoit ${goods(e.get, n)}.`,
    );
  },
  talked: (e, n) =>
    e.to === undefined ? `${n.seat(e.seat)} :` : `${n.seat(e.seat)} chuchote ${to(n.seat(e.to))} :`,
  timedOut: (e, n) => `${n.seat(e.seat)} a épuisé son temps.`,
  seatHandedToBot(e, n) {
    const seat = n.seat(e.seat);
    if (e.reason === HandoverReason.RESIGNED) return `${seat} abandonne, et un bot prend la suite.`;
    if (e.reason === HandoverReason.OPERATOR)
      return `L’opérateur donne la place ${de(seat)} à un bot.`;
    return `Un bot remplace ${seat} en son absence.`;
  },
  seatReclaimed: (e, n) => `${n.seat(e.seat)} est de retour.`,
  clockRestarted: () => "Le serveur s’est absenté : la pendule repart de zéro.",
  matchAborted({ reason }) {
    if (reason === AbortReason.CANCELLED) return "Cette table a fermé avant le début de la partie.";
    if (reason === AbortReason.ABANDONED) return "Cette table est restée inactive trop longtemps.";
    return "L’opérateur du serveur a mis fin à cette partie.";
  },
};
