/** Hints, reviews, and the moves that they name. */
export const advice = {
  hint: "Hint",
  thinking: "Thinking…",
  wouldPlay: "The strongest bot would play:",
  oddsAfter: (odds: string) => `It then puts your odds of winning at ${odds}.`,

  send: (team: string, sector: string) => `Send ${team} to ${sector}`,
  agentAt: (position: number, stack: string) => `agent ${position} of ${stack}`,
  extend: (discard: string) => `Extend influence, discarding ${discard}`,
  use: (element: string) => `Use ${element}`,
  resolve: (sector: string) => `Resolve ${sector}`,
  bid: (pp: string) => `Bid ${pp}`,
  take: (trophy: string) => `Take ${trophy}`,
  takeClearing: (trophy: string, slot: string) => `Take ${trophy}, giving up ${slot}`,

  review: "Review: the odds, and the costliest moves",
  reviewing: "Going over the match…",
  chart: "Each cabal’s odds of winning, step by step",
  costly: "Costliest moves",
  noneCostly: "No move cost much.",
  atStep: (seat: string, step: number) => `${seat}, step ${step}`,
  cost: (odds: string) => `Odds −${odds}.`,
  better: (move: string) => `Better: ${move}`,
};
