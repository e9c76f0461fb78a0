import { AbortReason, Agent, HandoverReason, OfferFate, RunKind, WonBy } from "@diktat/client";

import { getAbilityCost, getPieceKind } from "../../pieces";
import { isNonEmpty, joinParts, type Narration, hasPublicGoods } from "../grammar";
import { formatStep } from "../stepTemplate";
import { things } from "./things";

const { anAgent, bundle, count, goods, list, many } = things;

export const events: Narration = {
  cycleBegan: (e) => `Cycle ${e.cycle}`,
  developmentReceived: (e, n) => `${n.seat(e.seat)} receives ${bundle(e.gain)}.`,
  administratorReclaimed: (e, n) => `${n.seat(e.seat)} takes back the Administrator token.`,
  firstNamed: (e, n) =>
    e.seat === e.first
      ? `${n.seat(e.seat)} chooses to go first.`
      : `${n.seat(e.seat)} names ${n.seat(e.first)} to go first.`,
  teamSent: (e, n) =>
    `${n.seat(e.seat)} sends ${many(e.team.length, "agent", "agents")} to ${n.sector(e.sector)}.`,
  runBegan: (e, n) =>
    e.kind === RunKind.LOOKS
      ? `${n.seat(e.seat)} may take ${many(e.allowance, "look", "looks")}.`
      : `${n.seat(e.seat)} may make ${many(e.allowance, "strike", "strikes")}.`,
  agentSpied: (e, n) =>
    `${n.seat(e.seat)} looks at agent ${e.position} of ${n.seat(e.owner)} in ${n.sector(e.sector)}` +
    (e.agent === Agent.HIDDEN ? "." : `: ${anAgent(e.agent)}.`),
  cardSpied: (e, n) =>
    `${n.seat(e.seat)} looks at the face-down card${e.card === undefined ? "" : `: ${n.card(e.card)}`}.`,
  agentStruck: (e, n) =>
    `${n.seat(e.seat)} strikes ${anAgent(e.agent)} of ${n.seat(e.owner)} in ${n.sector(e.sector)}` +
    (e.pp ? `, and ${e.agent === Agent.GUARD ? "pays" : "gains"} ${count("pp", e.pp)}.` : "."),
  runStopped: (e, n) => `${n.seat(e.seat)} stops there.`,
  influenceExtended(e, n) {
    const kind = getPieceKind(e.piece);
    const discard = e.discarded ? `, discarding ${kind ? count(kind, 1) : "a piece unseen"}` : "";
    return `${n.seat(e.seat)} extends influence${discard ? `${discard},` : ""} and gains ${count("pp", e.pp)}.`;
  },
  cabalDeveloped: (e, n) =>
    `${n.seat(e.seat)} develops the cabal: pays ${count("pp", e.pp)} and gains ${count("vp", 1)}.`,
  abilityUsed: (e, n) =>
    `${n.seat(e.seat)} ${list(
      [
        `uses ${n.element(e.element, e.seat)}`,
        isNonEmpty(getAbilityCost(e)) ? `pays ${bundle(getAbilityCost(e))}` : "",
        isNonEmpty(e.gain) ? `gains ${bundle(e.gain)}` : "",
      ].filter(Boolean),
    )}.`,
  effectFired: (e, n) =>
    isNonEmpty(e.gain)
      ? `${n.element(e.element, e.seat)} gives ${n.seat(e.seat)} ${bundle(e.gain)}.`
      : `${n.element(e.element, e.seat)} takes effect for ${n.seat(e.seat)}.`,
  stepDone: (e, n) =>
    formatStep(e, n, { things, title: (name) => name }) || `An effect acts for ${n.seat(e.seat)}.`,
  stepPassed: (e, n) => `${n.seat(e.seat)} passes.`,
  stepHadNoEffect: (e, n) =>
    e.other
      ? `Nothing happens: ${n.seat(e.other)} has none of that to give up.`
      : `For ${n.seat(e.seat)}, a step of ${n.element(e.element, e.seat)} does nothing.`,
  strikeBlocked: (e, n) =>
    `${n.seat(e.seat)} strikes at agent ${e.position} of ${n.seat(e.owner)} in ${n.sector(e.sector)}, who was protected and survives.`,
  levyPaid: (e, n) => `${n.seat(e.payer)} pays ${n.seat(e.seat)} ${count("pp", e.pp)}.`,
  resolutionBegan: (e, n) => `Resolution begins. The face-down card is ${n.card(e.card)}.`,
  sectorRevealed: (e, n) => `${n.seat(e.seat)} turns up the stacks in ${n.sector(e.sector)}.`,
  struggleBegan: (e, n) =>
    `${list(e.seats.map(n.seat))} are tied for Emissaries: a power struggle.`,
  bidPlaced: (e, n) =>
    `${n.seat(e.seat)} seals a bid${e.pp === undefined ? "" : ` of ${count("pp", e.pp)}`}.`,
  bidsShown: (e, n) =>
    `Bids: ${list(e.bids.map((b) => `${n.seat(b.seat)} ${count("pp", b.pp)}${b.bonus ? ` + ${b.bonus} bonus` : ""}`))}.`,
  sectorWon(e, n) {
    const wins = `${n.seat(e.seat)} wins ${n.sector(e.sector)}`;
    if (e.wonBy === WonBy.BID) return `${wins} with the highest bid.`;
    if (e.wonBy === WonBy.RANK) return `${wins} by higher Rank, as the bids are equal.`;
    const [most = 0, ...others] = e.claims.map((claim) => claim.emissaries);
    const against = others.length ? ` against ${list(others.map(String))}` : ", unopposed";
    return `${wins} with ${count("emissary", most)}${against}.`;
  },
  cardTaken(e, n) {
    const prize = joinParts(
      " plus ",
      e.vp && count("vp", e.vp),
      isNonEmpty(e.gain) && bundle(e.gain),
    );
    return `${n.seat(e.seat)} takes ${n.card(e.card)}${prize && ` and gains ${prize}`}.`;
  },
  slotCleared: (e, n) =>
    `${n.seat(e.seat)} returns ${many(e.markers, "marker", "markers")} to ${n.sector(e.sector)} to make room.`,
  markerTaken: (e, n) =>
    `${n.seat(e.seat)} takes a ${n.sector(e.sector)} marker${e.markers > 1 ? ` (${e.markers} in all)` : ""}${isNonEmpty(e.gain) ? ` and gains ${bundle(e.gain)}` : ""}.`,
  sectorDone: (e, n) =>
    e.winner === undefined
      ? `Nobody wins ${n.sector(e.sector)}: no Emissary was there.`
      : `${n.sector(e.sector)} is settled.`,
  cycleEnded: (e, n) =>
    joinParts(
      " ",
      `Cycle ${e.cycle} ends.`,
      e.discardedCards.length && `Nobody took ${list(e.discardedCards.map(n.card))}.`,
    ),
  gameEnded: (e, n) =>
    `${list(e.winners.map(n.seat))} ${e.winners.length > 1 ? "share" : "takes"} the city.`,
  offerMade: ({ offer }, n) =>
    offer
      ? `${n.seat(offer.maker)} offers ${n.seat(offer.receiver)} ${goods(offer.give, n)} for ${goods(offer.get, n)}.`
      : "",
  offerClosed(e, n) {
    const [maker, receiver] = [n.seat(e.maker), n.seat(e.receiver)];
    if (e.fate === OfferFate.DECLINED) return `${receiver} declines the offer from ${maker}.`;
    if (e.fate === OfferFate.WITHDRAWN) return `${maker} withdraws the offer to ${receiver}.`;
    return `The offer from ${maker} to ${receiver} lapses.`;
  },
  traded(e, n) {
    const [maker, receiver] = [n.seat(e.maker), n.seat(e.receiver)];
    if (e.whole)
      return `${maker} trades ${goods(e.give, n)} to ${receiver} for ${goods(e.get, n)}.`;
    return joinParts(
      " ",
      `${maker} and ${receiver} trade behind their screens.`,
      hasPublicGoods(e.give) && `${receiver} gets ${goods(e.give, n)}.`,
      hasPublicGoods(e.get) && `${maker} gets ${goods(e.get, n)}.`,
    );
  },
  talked: (e, n) =>
    e.to === undefined ? `${n.seat(e.seat)}:` : `${n.seat(e.seat)} whispers to ${n.seat(e.to)}:`,
  timedOut: (e, n) => `${n.seat(e.seat)} runs out of time.`,
  seatHandedToBot(e, n) {
    const seat = n.seat(e.seat);
    if (e.reason === HandoverReason.RESIGNED) return `${seat} resigns, and a bot plays on.`;
    if (e.reason === HandoverReason.OPERATOR)
      return `The operator gives a bot the seat of ${seat}.`;
    return `A bot stands in for ${seat}, who is away.`;
  },
  seatReclaimed: (e, n) => `${n.seat(e.seat)} is back.`,
  clockRestarted: () => "The server was away, so the clock starts afresh.",
  matchAborted({ reason }) {
    if (reason === AbortReason.CANCELLED) return "This table was closed before its game began.";
    if (reason === AbortReason.ABANDONED) return "This table was left idle for too long.";
    return "The server’s operator ended this match.";
  },
};
