import { things } from "./things";

/** Labels for effects. An effect's own sentence, questions and templates come from its pack. */
export const effects = {
  youIs: (seat: string) => `Here “you” is ${seat}.`,
  youAreOpponent: "You are that opponent.",
  opponentIs: (seat: string) => `That opponent is ${seat}.`,
  sectorIs: (sector: string) => `That sector is ${sector}.`,
  pass: "Pass",
  pick: "Choose",
  choose: (what: string) => `Choose ${what}`,
  pointAtAgent: "Press an agent in the city.",
  stack: (stack: number, agents: number) =>
    `stack ${stack}, ${things.many(agents, "agent", "agents")}`,
  cannotPay: "You cannot pay for this.",
  chosen: (option: string) => `It reads: “${option}”.`,

  keepsTurn: "You keep your turn.",
  takesTurn: "Takes your turn.",
  barred: (name: string, why: string) => `${name}: ${why}.`,
  spent: "spent for the game",
  usedThisCycle: "used in this cycle",
  costs: (cost: string) => `needs ${cost}`,
  conditionFails: "its condition does not hold",
  noEffect: "it would have no effect now",

  endowment: (gain: string) => `At the start: ${gain}`,
  closed: "Closed for this cycle",
  marks: { revealed: "revealed", protected: "protected", promoted: "counts as an Emissary" },
  markLegend: {
    revealed: "Every player knows this agent.",
    protected: "A strike takes the protection away, leaves the agent, and ends the strikes.",
    promoted: "At Resolution it wins the sector and takes trophies as an Emissary does.",
  },
  chapter: "Effects",
  chapterText:
    "Each card and marker says when it acts. Some answer what a rival does, so you may be asked to choose out of turn. The effect is then shown with its question.",
};
