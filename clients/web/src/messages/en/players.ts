import { things } from "./things";

interface Course {
  games: number;
  first: number;
  last: number;
  lowest: number;
  highest: number;
}

/** Messages for registration, player keys and player pages. */
export const players = {
  links: "Players and ladders",
  pickName: "Pick a name",
  account: "Name and key",
  myPage: "My page",
  playingAs: "Playing as",
  why: "A name of your own gives you a rating, a history, and your seats on any device. It takes no e-mail and no password.",
  register: "Take this name",
  needName: "Write the name that you want.",
  closed: "This server takes no new names. Ask its operator for one, then sign in with its key.",
  apiKeyHint: "This server asks for the access key that its operator gives out.",
  haveKey: "Already have a name?",
  yourKey: "Your player key",
  signIn: "Sign in",
  notAKey: "That is not a whole key. A key has at least 32 letters and digits: paste all of it.",
  signedIn: "You are signed in. Your games are played under this name.",
  keepKey: "Keep a copy of your key",
  onlyWayBack:
    "It is the only way back to this name, on another device or if this browser forgets it. Nobody can recover it for you, and whoever has it can play as you.",
  showKey: "Show my key",
  replace: {
    label: "Replace the key",
    question: (name: string) => `Replace the key of ${name}?`,
    hint: "The old key stops working at once, on every device. You will have a new one to keep.",
    confirm: "Yes, replace it",
  },
  signOut: {
    label: "Sign out",
    question: (name: string) => `Sign ${name} out?`,
    hint: "This browser forgets your key and your seats. Without a copy of the key, you lose this name for good.",
    confirm: "Yes, sign out",
  },
  delete: {
    label: "Delete my name",
    question: (name: string) => `Delete ${name} for good?`,
    hint: "You resign every game in play, and lose your ratings. Your name and talk are erased from your matches, and anyone may take the name. This cannot be undone.",
    confirm: "Yes, delete it",
  },
  news: {
    registered: "The name is yours. Copy its key before you go on.",
    replaced: "The key above is new. Copy it: the old one no longer works.",
    deleted: "Your name has been deleted.",
    signedOut: "You are signed out.",
  },

  page: "Player’s page",
  pageOf: (name: string) => `Player’s page: ${name}, a registered name (opens a new tab)`,
  bot: "bot",
  houseBot: "house bot",
  houseBotHint: "One of the server’s own bots. Other ratings are read against its own.",
  since: (day: string) => `Registered on ${day}`,
  owner: "Owner",
  bots: "Bots",
  banned: "The operator has banned this player.",
  deletedTitle: "A deleted player",
  deletedHint: "This player has deleted their name.",
  someoneDeleted: "a deleted player",
  noRating: "No rated game yet.",
  chart: ({ games, first, last, lowest, highest }: Course) =>
    `From ${first} to ${last} in ${things.many(games, "rated game", "rated games")}. Lowest ${lowest}, highest ${highest}.`,
  band: "The band is the uncertainty.",
  byFaction: "Results by faction",
  wins: "Wins",
  share: "Win rate",
  recent: "Recent matches",
  noMatches: "No finished match to show.",
  forfeited: "gave up the seat",
  erased: "Replay no longer kept",

  mute: "Mute",
  unmute: "Unmute",
  muteName: (name: string) => `Mute ${name}`,
  unmuteName: (name: string) => `Unmute ${name}`,
  muted: "muted",
};
