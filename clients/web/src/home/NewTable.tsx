import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { useState } from "preact/hooks";

import { getLocalizedName } from "../names";
import { getIdentity } from "../net/identity";
import { activateCredential } from "../net/credentials";
import { connectWithKey, listPacks, requireField } from "../net/server";
import { goToMatch } from "../routes";
import { formatDuration } from "../ui/Countdown";
import { Field, KeyField, Select } from "../ui/fields";
import { Page, LoadingPage, ErrorMessage } from "../ui/Page";
import { useLoaded, useTask } from "../ui/tasks";
import { useMessages } from "../messages";
import { type Draft, parseDraft, RuleOptions } from "./RuleOptions";

export const PACES_MS = { slow: 2_800, steady: 1_500, brisk: 600, instant: 0 };
const PACES = Object.keys(PACES_MS) as (keyof typeof PACES_MS)[];
export const CLOCKS_SECONDS = [15, 30, 60, 120, 300, 3_600, 86_400];
export const TABLE_SIZES = [2, 3, 4, 5];

export function NewTable() {
  const messages = useMessages();
  const { lobby, locale } = messages;
  const task = useTask();
  const [name, setName] = useState("");
  const [digest, setDigest] = useState<string>();
  const [size, setSize] = useState(4);
  const [clock, setClock] = useState(0);
  const [pace, setPace] = useState<keyof typeof PACES_MS>("steady");
  const [listed, setListed] = useState(false);
  const [draft, setDraft] = useState<Draft>({});
  const [submitted, setSubmitted] = useState(false);
  const packs = useLoaded("", listPacks);
  const pack = packs.value?.find((candidate) => candidate.digest === digest) ?? packs.value?.[0];
  if (!packs.value || !pack) return <LoadingPage error={packs.error} />;
  const tableSize = Math.min(size, pack.factions.length);
  const { options: ruleOptions, errors } = parseDraft(draft, pack, messages);

  const createMatch = async () => {
    const player = getIdentity()?.id;
    const { match, hostToken, invitation } = await connectWithKey().lobby.createMatch({
      settings: {
        name: name.trim(),
        packId: pack.id,
        tableSize,
        ruleOptions,
        timeLimit: clock ? durationFromMs(clock * 1000) : undefined,
        botPace: durationFromMs(PACES_MS[pace]),
        unlisted: !listed,
      },
    });
    const matchId = requireField(match).id;
    activateCredential({ matchId, token: hostToken, invitation, player });
    goToMatch(matchId, invitation);
  };

  return (
    <Page title={lobby.newTable}>
      <form
        class="column"
        aria-busy={task.busy}
        onSubmit={(event) => {
          event.preventDefault();
          setSubmitted(true);
          const [invalidField] = Object.keys(errors);
          if (!invalidField) {
            task.run(createMatch);
            return;
          }
          const field = event.currentTarget.querySelector<HTMLElement>(`[name=${invalidField}]`);
          field?.closest("details")?.setAttribute("open", "");
          field?.focus();
        }}
      >
        <Field label={lobby.title}>
          <input
            name="title"
            value={name}
            maxLength={60}
            placeholder={lobby.optional}
            onInput={({ currentTarget }) => setName(currentTarget.value)}
          />
        </Field>
        <div class="fields">
          <Field label={lobby.seats}>
            <Select
              name="seats"
              value={tableSize}
              options={TABLE_SIZES.filter((n) => n <= pack.factions.length).map((n) => [
                n,
                String(n),
              ])}
              onChange={setSize}
            />
          </Field>
          <Field label={lobby.pack}>
            <Select
              name="pack"
              value={pack.digest}
              options={packs.value.map((candidate) => [
                candidate.digest,
                getLocalizedName(candidate, messages),
              ])}
              onChange={setDigest}
            />
          </Field>
          <Field label={lobby.clock}>
            <Select
              name="clock"
              value={clock}
              options={[
                [0, lobby.noClock],
                ...CLOCKS_SECONDS.map((n) => [n, formatDuration(n, locale)] as const),
              ]}
              onChange={setClock}
            />
          </Field>
          <Field label={lobby.botPace}>
            <Select
              name="pace"
              value={pace}
              options={PACES.map((candidate) => [candidate, lobby.paces[candidate]])}
              onChange={setPace}
            />
          </Field>
        </div>
        <label class="switch">
          <input
            type="checkbox"
            name="listed"
            checked={listed}
            onChange={() => setListed(!listed)}
          />
          {lobby.listed}
        </label>
        <RuleOptions pack={pack} draft={draft} onChange={setDraft} showErrors={submitted} />
        <KeyField />
        <ErrorMessage error={task.error} />
        <button class="primary">{lobby.create}</button>
      </form>
    </Page>
  );
}
