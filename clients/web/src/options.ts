/** The rule options, with the ranges that the contract gives for them. */

export const NUMBER_OPTIONS = [
  ["cycles", 1, 100],
  ["victoryVp", 1, 1000],
  ["manoeuvrePawns", 1, 50],
  ["stacksPerSector", 1, 100],
  ["faceUpCards", 0, 100],
  ["developCost", 0, 1000],
  ["influenceSlots", 1, 100],
] as const;

export const SWITCH_OPTIONS = ["trading", "keepTokens", "suddenDeath"] as const;

export type Options = Partial<
  Record<(typeof NUMBER_OPTIONS)[number][0], number> &
    Record<(typeof SWITCH_OPTIONS)[number], boolean>
>;
