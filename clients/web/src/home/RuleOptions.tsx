import type { Pack } from "@diktat/client";

import { requireField } from "../net/server";
import { NUMBER_OPTIONS, type Options, SWITCH_OPTIONS } from "../options";
import { Field } from "../ui/fields";
import { useMessages, type Words } from "../messages";

type NumberName = (typeof NUMBER_OPTIONS)[number][0];

/** The unparsed values of the rule options form. */
export type Draft = Partial<
  Record<NumberName, string> & Record<(typeof SWITCH_OPTIONS)[number], boolean>
>;

/** Parses `draft` into the options to send and an error message for each invalid field. */
export function parseDraft(draft: Draft, pack: Pack, { lobby }: Words) {
  const options: Options = {};
  const errors: Partial<Record<NumberName, string>> = {};
  for (const name of SWITCH_OPTIONS) options[name] = draft[name];
  for (const [name, min, max] of NUMBER_OPTIONS) {
    const text = draft[name]?.trim();
    if (!text) continue;
    const value = Number(text);
    if (/^\d+$/.test(text) && min <= value && value <= max) options[name] = value;
    else errors[name] = lobby.wholeNumber(lobby.options[name], min, max);
  }
  const rules = requireField(pack.rules);
  const cycles = options.cycles ?? rules.cycles;
  const faceUp = options.faceUpCards ?? rules.faceUpCards;
  const deckSize = pack.cards.length;
  const maxCycles = Math.floor(deckSize / (faceUp + 1));
  if (cycles > maxCycles && !errors.cycles && !errors.faceUpCards) {
    const [name, maximum] =
      options.cycles && maxCycles
        ? (["cycles", maxCycles] as const)
        : (["faceUpCards", Math.max(0, Math.floor(deckSize / cycles) - 1)] as const);
    errors[name] = lobby.deckTooSmall(lobby.options[name], maximum, deckSize, faceUp + 1);
  }
  return { options, errors };
}

interface Props {
  pack: Pack;
  draft: Draft;
  onChange: (draft: Draft) => void;
  /** Whether to show validation errors. False until submission, since input may be incomplete. */
  showErrors: boolean;
}

export function RuleOptions({ pack, draft, onChange, showErrors }: Props) {
  const messages = useMessages();
  const { lobby } = messages;
  const rules = requireField(pack.rules);
  const { errors } = parseDraft(showErrors ? draft : {}, pack, messages);
  return (
    <details>
      <summary>{lobby.ruleOptions}</summary>
      <div class="fields">
        {NUMBER_OPTIONS.map(([name]) => (
          <Field key={name} label={lobby.options[name]}>
            <input
              name={name}
              inputMode="numeric"
              autoComplete="off"
              value={draft[name] ?? ""}
              placeholder={String(rules[name])}
              aria-invalid={name in errors}
              aria-describedby={name in errors ? `fault-${name}` : undefined}
              onInput={({ currentTarget }) => onChange({ ...draft, [name]: currentTarget.value })}
            />
          </Field>
        ))}
      </div>
      {Object.entries(errors).map(([name, message]) => (
        <p key={name} id={`fault-${name}`} class="problem" role="alert">
          {message}
        </p>
      ))}
      {SWITCH_OPTIONS.map((name) => (
        <label key={name} class="switch">
          <input
            type="checkbox"
            name={name}
            checked={draft[name] ?? rules[name]}
            onChange={({ currentTarget }) => onChange({ ...draft, [name]: currentTarget.checked })}
          />
          {lobby.options[name]}
        </label>
      ))}
    </details>
  );
}
