import { create, type MessageInitShape } from "@bufbuild/protobuf";
import {
  Agent,
  DiktatError,
  ElementSchema,
  ErrorReason,
  ErrorReasonSchema,
  EventSchema,
  MatchInfoSchema,
  PackSchema,
  WonBy,
} from "@diktat/client";
import { describe, expect, test } from "vitest";

import { getColorIndex, createNames } from "../names";
import { FACTION } from "../pieces";
import { formatError, formatEvent, pickLanguage, type Words } from ".";
import { en } from "./en";
import { fr } from "./fr";

const pack = create(PackSchema, {
  id: "prague",
  factions: ["a", "b", "c", "d", "e", "f"].map((id) => ({ id, name: id.toUpperCase() })),
  sectors: [{ id: "zizkov", name: "Žižkov" }],
  cards: [{ number: 6, name: "Masked Ball" }],
});
const match = create(MatchInfoSchema, {
  seats: [
    { seat: "a", name: "Alice" },
    { seat: "f", name: "heuristic", houseBot: "heuristic" },
  ],
});

const normalizeSpaces = (text: string) => text.replaceAll("\u00a0", " ");
const renderEvent = (messages: Words, kind: MessageInitShape<typeof EventSchema>["kind"]) =>
  normalizeSpaces(
    formatEvent(create(EventSchema, { kind }), messages, createNames(match, pack, messages)),
  );
const renderError = (messages: Words, reason: ErrorReason, facts = {}) => {
  const error = Object.assign(new DiktatError("the server's own words"), { reason, facts });
  return normalizeSpaces(formatError(error, messages, createNames(match, pack, messages)));
};

describe.each([en, fr])("in $locale", (messages) => {
  test.each(EventSchema.fields)("$name has a sentence", ({ localName }) => {
    const sentence = renderEvent(messages, { case: localName, value: { offer: {} } } as never);
    expect(sentence).toMatch(/\S/);
    expect(sentence).not.toMatch(/undefined|NaN|\[object/);
  });

  test.each(ErrorReasonSchema.values)("$name has a sentence", ({ localName }) => {
    expect(renderError(messages, ErrorReason[localName as keyof typeof ErrorReason])).toMatch(
      /^(?!.*own words).{10,}\.$/,
    );
  });

  test("an event of a newer kind formats as an empty string", () => {
    expect(renderEvent(messages, { case: undefined })).toBe("");
  });
});

test("events are formatted from their fields", () => {
  const value = { seat: "f", owner: "a", sector: "zizkov", agent: Agent.GUARD, pp: 2 };
  const strike = { case: "agentStruck", value } as const;
  expect(renderEvent(en, strike)).toBe("F strikes a Guard of Alice in Žižkov, and pays 2 PP.");
  expect(renderEvent(fr, strike)).toBe("F assassine un Garde d’Alice à Žižkov et paie 2 PP.");
});

test("a sector's winner is formatted with the reason", () => {
  const claims = [{ emissaries: 3 }, { emissaries: 1 }];
  const renderSectorWon = (wonBy: WonBy) =>
    renderEvent(en, { case: "sectorWon", value: { seat: "a", sector: "zizkov", wonBy, claims } });
  expect(renderSectorWon(WonBy.EMISSARIES)).toBe("Alice wins Žižkov with 3 Emissaries against 1.");
  expect(renderSectorWon(WonBy.BID)).toBe("Alice wins Žižkov with the highest bid.");
  expect(renderSectorWon(WonBy.RANK)).toBe(
    "Alice wins Žižkov by higher Rank, as the bids are equal.",
  );
});

test("errors are formatted from their facts", () => {
  const facts = { piece: "guard", needed: "5", held: "3" };
  expect(renderError(en, ErrorReason.NOT_ENOUGH_PIECES, facts)).toBe(
    "Not enough Guards: that takes 5, and you have 3.",
  );
  expect(renderError(fr, ErrorReason.ELEMENT_NOT_OWNED, { seat: "a", element: "card:6" })).toBe(
    "Alice ne possède pas « Bal masqué ».",
  );
});

test("effects are formatted from their fields", () => {
  const element = create(ElementSchema, {
    onTake: { vp: 1 },
    special: { cost: { citizen: 2 }, gain: { pieces: { pp: 4 }, pawns: 1 }, levy: 1, looks: 2 },
    standing: { bidBonus: 3 },
    text: "the server's own words",
  });
  expect(en.things.effects(element).map(normalizeSpaces)).toEqual([
    "When taken: 1 VP.",
    "Special manoeuvre: pay 2 Citizens to gain 4 PP and 1 manoeuvre pawn, then take up to 1 PP from each opponent, then take up to 2 looks.",
    "Bids count for 3 more.",
  ]);
  expect(fr.things.effects(element).map(normalizeSpaces)).toEqual([
    "À la prise : 1 PV.",
    "Manœuvre spéciale : payer 2 Citoyens pour gagner 4 PP et 1 pion Manœuvre, puis prendre jusqu’à 1 PP à chaque adversaire, puis espionner jusqu’à 2 éléments.",
    "Les mises valent 3 de plus.",
  ]);
});

test("duplicate names are disambiguated, and right-to-left names are isolated", () => {
  const seats = [
    { seat: "a", name: "F" },
    { seat: "b", name: "\u202eevil" },
    { seat: "f", name: "heuristic", houseBot: "heuristic" },
  ];
  const { seat } = createNames(create(MatchInfoSchema, { seats }), pack, en);
  expect(["a", "b", "f"].map(seat)).toEqual(["F (A)", "\u2068evil\u2069", "F"]);
});

test("no two seats share an emblem, in a pack with more factions than emblems", () => {
  expect(getColorIndex(match, pack, "a")).not.toBe(getColorIndex(match, pack, "f"));
});

test("a saved language comes before the browser's, and English last", () => {
  expect(pickLanguage(["en", "fr-FR"])).toBe("en");
  expect(pickLanguage([undefined, "cs-CZ", "fr-CA"])).toBe("fr");
  expect(pickLanguage([undefined, "de"])).toBe("en");
});

test.each([
  ["Les Halles", "aux Halles", "des Halles"],
  ["Le Marais", "au Marais", "du Marais"],
  ["La Défense", "à La Défense", "de La Défense"],
  ["Lesparre", "à Lesparre", "de Lesparre"],
])("French prepositions agree with %s", (name, at, of) => {
  expect(fr.table.offerTo(name)).toBe(`Votre offre ${at}`);
  expect(fr.things.markerOf(name)).toBe(`Marqueur ${of}`);
});

test("no French sentence leaves a preposition before an article", () => {
  const name = () => "Les Halles";
  const step = () => ({ question: "", story: "{other} cède {gain} à {seat}." });
  const names = { seat: name, sector: name, card: name, element: name, step };
  for (const { localName } of EventSchema.fields) {
    const event = create(EventSchema, { kind: { case: localName, value: { offer: {} } } as never });
    expect(formatEvent(event, fr, names)).not.toMatch(/ (à|de) Les /);
  }
});

describe("a pack of format 2", () => {
  const createTranslations = (en: string, fr: string) => [
    { language: "en", text: en },
    { language: "fr", text: fr },
  ];
  const effectPack = create(PackSchema, {
    factions: [{ id: "f", name: "Guild", names: createTranslations("Guild", "Guilde") }],
    sectors: [{ id: "port", name: "Harbour", names: createTranslations("Harbour", "Le Port") }],
    cards: [
      {
        number: 1,
        name: "Toll",
        names: [
          { language: "de", text: "Zoll" },
          ...createTranslations("Toll", "Péage").slice(0, 1),
        ],
      },
    ],
    stepWords: [
      {
        kind: "new",
        language: "en",
        story: "{seat} hides {element} from {other} in {sector}: {team}.",
      },
      { kind: "new", language: "fr", story: "{seat} cache {element} à {other} à {sector}." },
    ],
  });
  const seats = [{ seat: "a", name: "{gain} $&" }, { seat: "f" }];
  const renderPackEvent = (messages: Words, kind: MessageInitShape<typeof EventSchema>["kind"]) =>
    normalizeSpaces(
      formatEvent(
        create(EventSchema, { kind }),
        messages,
        createNames(create(MatchInfoSchema, { seats }), effectPack, messages),
      ),
    );
  const element = { kind: { case: "card", value: 1 } } as const;

  test("formats an unknown kind of step, without expanding placeholders in names", () => {
    const team = [Agent.GUARD, Agent.EMISSARY];
    const value = { kind: "new", seat: "a", other: "f", sector: "port", element, team };
    expect(renderPackEvent(en, { case: "stepDone", value })).toBe(
      "{gain} $& hides Toll from Guild in Harbour: Guard, Emissary.",
    );
    expect(renderPackEvent(fr, { case: "stepDone", value })).toBe(
      "{gain} $& cache « Toll » à Guilde au Port.",
    );
  });

  test("formats a faction's ability, and a cost in VP", () => {
    const value = { seat: "f", element: FACTION, cost: { pp: 2 }, costVp: 1 };
    expect(renderPackEvent(en, { case: "abilityUsed", value })).toBe(
      "Guild uses Guild power and pays 2 PP and 1 VP.",
    );
    expect(renderError(fr, ErrorReason.CONDITION_NOT_MET, { element: "faction" })).toBe(
      "La condition de « Pouvoir de la faction » n’est pas remplie.",
    );
  });
});
