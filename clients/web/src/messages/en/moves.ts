import { type Forecast, Question, type Rules } from "@diktat/client";

import { things } from "./things";

const { count, many } = things;

/** Prompt titles, with help text for players who have not read the rules. */
export const moves = {
  waiting: (who: string, question: Question, several: boolean) =>
    `${who} ${several ? "are" : "is"} ` +
    {
      [Question.UNSPECIFIED]: "choosing",
      [Question.FIRST]: "naming who goes first",
      [Question.MANOEUVRE]: "choosing a manoeuvre",
      [Question.LOOK]: "spying",
      [Question.STRIKE]: "choosing whom to strike",
      [Question.RESOLVE]: "picking a sector to resolve",
      [Question.BID]: "bidding in secret",
      [Question.TAKE]: "choosing a trophy",
      [Question.CHOOSE]: "deciding on an effect",
    }[question],
  meanwhile: "Meanwhile, press a card, a sector or a cabal to read more about it.",
  back: "Back",
  unknown: "The game asks something that this page does not know.",
  playDefault: "Play the default",

  first: "Who goes first?",
  goesFirst: (seat: string) => `${seat} goes first`,
  firstHint:
    "You are the Administrator. Going early secures room in a sector; going late gives the last word.",

  manoeuvre: "Choose a manoeuvre",
  manoeuvreHint: (pawns: number) =>
    `${many(pawns, "turn", "turns")} left in this cycle. Cards bring VP: to win one, have the most Emissaries in a sector that it names.`,
  sendBrief: "Agents, face down",
  spyBrief: (n: number) => many(n, "look", "looks"),
  strikeBrief: (n: number) => many(n, "strike", "strikes"),
  extendBrief: "Gain a little PP",
  developBrief: (pp: number) => `Pay ${count("pp", pp)}, gain ${count("vp", 1)}`,
  cannotSend: "No agent, or no room",
  cannotStrike: "Nobody to strike",
  keepsTurn: "You keep your turn:",
  forPawn: "Takes your turn:",

  where: "Where does the team go?",
  whereHint: "Pick a sector in the city. Those with a card to win are worth the most.",
  sendHere: "Send a team here",
  sendTo: (sector: string) => `Send a team here: ${sector}`,
  team: (sector: string) => `Your team for ${sector}`,
  teamHint:
    "Add agents in order, top first. Rivals see only how many. Press one in the stack to take it back.",
  roles: { emissary: "wins the sector", guard: "traps assassins", citizen: "is a decoy" },
  add: "Add",
  takeBack: (agent: string, position: number) => `Take back number ${position}: ${agent}`,
  emptyTeam: "No agent yet",
  draft: "Your stack, top first",
  teamCut: "A trade has taken some of your agents, so the team is smaller than you made it.",
  sendingTeam: (agents: number, sector: string) =>
    `${many(agents, "agent", "agents")} to ${sector}`,
  shuffle: "Shuffle",
  confirmTeam: (agents: number) => (agents ? `Send ${many(agents, "agent", "agents")}` : "Send"),

  look: "Point at what to spy on",
  lookHint: "Any agent in the city, or the face-down card. What you see stays face up for you.",
  looksLeft: (n: number) => `${many(n, "look", "looks")} left.`,
  lookAt: (what: string) => `Spy on: ${what}`,
  strike: "Point at an agent to strike",
  strikeHint: ({ bountyPp, penaltyPp }: Forecast) =>
    `An Emissary pays you ${count("pp", bountyPp)}. A Guard costs you ${count("pp", penaltyPp)} and stops you. A Citizen is just removed.`,
  strikesLeft: (n: number) => `${many(n, "strike", "strikes")} left.`,
  strikeAt: (what: string) => `Strike: ${what}`,
  stop: "Stop here",

  extendHint: ({ extendPp, discardPp }: Forecast) =>
    `Gain ${count("pp", extendPp)}, or ${discardPp} if you discard a piece. Agents that you never send are lost when the cycle ends.`,
  discardNothing: "Discard nothing",
  discard: (piece: string) => `Discard ${piece}`,

  resolve: "Which sector is resolved next?",
  resolveHint:
    "You are the Administrator. Its stacks turn face up, and the most Emissaries win. The order matters when a card names two sectors.",
  resolveHere: "Resolve",

  bid: (sector: string) => `Bid for ${sector}`,
  bidHint:
    "You are tied for Emissaries. The highest secret bid takes first, and Rank settles equal bids. You lose your bid even if you are beaten.",
  bidAmount: "Your bid",
  sealBid: (pp: number) => `Seal a bid of ${count("pp", pp)}`,

  take: (sector: string) => `Take a trophy in ${sector}`,
  takeHint:
    "Each Emissary there takes one trophy, in turn. A card brings VP; a marker, a lasting benefit.",
  clearing: (slot: string) => `Give up ${slot}`,
  youLose: "You lose:",

  guide: "How to play",
  chapters: (rules: Rules): [title: string, text: string][] => [
    [
      "The aim",
      `Have the most victory points (VP) after ${many(rules.cycles, "cycle", "cycles")}. If someone reaches ${count("vp", rules.victoryVp)} sooner, the game ends ${rules.suddenDeath ? "at once" : "with that cycle"}. These points come mostly from Opportunity cards, and can be bought with power points (PP), the city’s money.`,
    ],
    [
      "Manoeuvres",
      `Each cycle gives you fresh agents, some PP and ${many(rules.manoeuvrePawns, "turn", "turns")}. The move that matters most is to send a team: a face-down stack, in one sector. A sector has room for ${many(rules.stacksPerSector, "stack", "stacks")}. You may instead spy on stacks, strike at them, or raise PP. Spy and Assassin tokens each add one look or strike.`,
    ],
    [
      "Resolution",
      "When all turns are spent, each sector’s stacks turn face up. Whoever has the most Emissaries there takes first; tied players bid PP in secret. Then each Emissary in turn takes a trophy: a card that names the sector, or one of its Influence markers.",
    ],
    [
      "What lasts",
      `You keep your PP, cards and markers from cycle to cycle, and lose your agents. You have room for the markers of ${many(rules.influenceSlots, "sector", "sectors")}. Some cards and markers have an ability, which works once a cycle: a special manoeuvre takes your turn, and a Manifestation does not.`,
    ],
    [
      "Politics",
      `Talk or whisper at any time${rules.trading ? ", and offer trades from a rival’s cabal board" : ""}. Nobody has to keep a promise.`,
    ],
  ],
  legend: ({ bountyPp, penaltyPp }: Forecast) => ({
    emissary: `Wins sectors and takes trophies. Worth ${count("pp", bountyPp)} to an assassin.`,
    guard: `Whoever strikes it pays you ${count("pp", penaltyPp)}, and stops.`,
    citizen: "A decoy that makes a stack look strong.",
  }),
  unknownLegend:
    "Face down. Once you have seen an agent it stays face up for you. A small badge shows who has spied on it.",
};
