/** The types that every language implements, and the language-independent formatting functions. */

import type {
  ElementId,
  ErrorReason,
  Event,
  Gain,
  Goods,
  Pieces,
  Talked,
  Translation,
} from "@diktat/client";

import { getBundleEntries, type Kind } from "../pieces";

/** Resolves the ids of one match to display names. */
export interface Names {
  seat: (id: string) => string;
  sector: (id: string) => string;
  card: (number: number) => string;
  /** `owner` identifies the faction of a faction element. */
  element: (id: ElementId | undefined, owner?: string) => string;
  /** Returns the pack's templates for a kind of step, or empty strings if it has none. */
  step: (kind: string) => { question: string; story: string };
}

type EventKind = Exclude<Event["kind"], { case: undefined }>;

/** A formatter for each kind of event. The type checker requires all of them. */
export type Narration = {
  [Kind in EventKind as Kind["case"]]: (event: Kind["value"], names: Names) => string;
};

/** Returns a fact of an error, with seat, sector and element ids resolved to names. */
export type Facts = (name: string) => string;
export type ErrorMessages = Record<ErrorReason, string | ((facts: Facts) => string)>;

interface Vocabulary {
  locale: string;
  nothing: string;
  nouns: Record<Kind, [one: string, many: string]>;
  marker: (sector: string) => string;
  administrator: string;
}

export function createGrammar({ locale, nothing, nouns, marker, administrator }: Vocabulary) {
  const plurals = new Intl.PluralRules(locale);
  const lists = new Intl.ListFormat(locale);
  const selectPlural = (n: number, one: string, other: string) =>
    plurals.select(n) === "one" ? one : other;
  const formatPlural = (n: number, one: string, other: string) =>
    `${n}\u00a0${selectPlural(n, one, other)}`;
  const count = (kind: Kind, n: number) => formatPlural(n, ...nouns[kind]);
  const list = (parts: string[]) => lists.format(parts) || nothing;
  const formatCounts = (bundle?: Gain | Pieces) =>
    getBundleEntries(bundle).map((entry) => count(...entry));
  return {
    many: formatPlural,
    count,
    list,
    aMarker: marker,
    noun: (kind: Kind, n = 1) => selectPlural(n, ...nouns[kind]),
    nouns: (kind: Kind) => nouns[kind][1],
    bundle: (bundle?: Gain | Pieces) => list(formatCounts(bundle)),
    goods: (goods: Goods | undefined, names: Names) =>
      list([
        ...formatCounts(goods?.pieces),
        ...(goods?.cards ?? []).map(names.card),
        ...(goods?.markers ?? []).map((sector) => marker(names.sector(sector))),
        ...(goods?.administrator ? [administrator] : []),
      ]),
  };
}

/**
 * Returns the entry for `locale`, else for a variant of it, else the language-neutral one, else the
 * English one, else the first.
 */
export function findByLanguage<T extends { language: string }>(
  entries: readonly T[],
  locale: string,
) {
  const predicates = [
    (code: string) => code === locale,
    (code: string) => code.startsWith(`${locale}-`),
    (code: string) => !code,
    (code: string) => code === "en",
  ];
  return (
    predicates.flatMap((predicate) => entries.filter(({ language }) => predicate(language)))[0] ??
    entries[0]
  );
}

export const getTranslation = (texts: readonly Translation[], locale: string) =>
  findByLanguage(texts, locale)?.text ?? "";

/**
 * Returns a chat message in `locale` if the sender provided a translation, else its original text.
 */
export const getTalkText = ({ text, translations }: Talked, locale: string) =>
  getTranslation(
    [{ $typeName: "diktat.v1.Translation", language: "", text }, ...translations],
    locale,
  );

export const formatPercent = (fraction: number, locale: string) =>
  new Intl.NumberFormat(locale, { style: "percent" }).format(fraction);

export const capitalize = (text: string) => text.replace(/^./, (first) => first.toUpperCase());

export const isNonEmpty = (bundle?: Gain | Pieces) => getBundleEntries(bundle).length > 0;

export const hasPublicGoods = (goods?: Goods) =>
  !!goods && (goods.cards.length > 0 || goods.markers.length > 0 || goods.administrator);

/** Joins the truthy `parts` with `separator`. */
export const joinParts = (separator: string, ...parts: (string | false | 0 | undefined)[]) =>
  parts.filter(Boolean).join(separator);

export const toRomanNumeral = (n: number) =>
  "X".repeat(Math.floor(n / 10)) + (" I II III IV V VI VII VIII IX".split(" ")[n % 10] ?? "");
