import { durationFromMs, timestampFromDate } from "@bufbuild/protobuf/wkt";
import { ErrorReason } from "@diktat/client";
import { useState } from "preact/hooks";

import { CLOCKS_SECONDS, TABLE_SIZES } from "../home/NewTable";
import { getLocalizedName } from "../names";
import { useIdentity } from "../net/identity";
import { connectWithKey, hasErrorReason, listPacks, requireField } from "../net/server";
import { Links } from "../players/Links";
import { buildHref } from "../routes";
import { useSessionState } from "../table/sessionState";
import { formatDuration } from "../ui/Countdown";
import { Field, KeyField, Select } from "../ui/fields";
import { Page, LoadingPage, ErrorMessage } from "../ui/Page";
import { useLoaded, useTask } from "../ui/tasks";
import { useMessages } from "../messages";
import { type MutableSettings, SettingsFields, toRequestFields } from "./LeagueSettings";

const ID_PATTERN = /^[a-z0-9][a-z0-9-]{1,31}$/;
const DEFAULT_WAIT_SECONDS = 10;
const EMPTY_DRAFT = {
  name: "",
  id: "",
  digest: "",
  size: 4,
  clock: 60,
  lastDay: "",
  invited: true,
  /** The settings that the user has changed. The defaults of the others depend on `invited`. */
  chosen: {} as Partial<MutableSettings>,
};

const slugifyName = (name: string) =>
  name
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 32)
    .replace(/^-|-$/g, "");

export function NewLeague() {
  const messages = useMessages();
  const { ladders, lobby, players, locale } = messages;
  const me = useIdentity();
  const task = useTask();
  const [draft, updateDraft] = useSessionState("league", () => EMPTY_DRAFT);
  const setFields = (fields: Partial<typeof EMPTY_DRAFT>) =>
    updateDraft((current) => ({ ...current, ...fields }));
  const [validationError, setValidationError] = useState<
    "badId" | "idTaken" | "pastDay" | "tooMany"
  >();
  const packs = useLoaded("", listPacks);
  const pack = packs.value?.find(({ digest }) => digest === draft.digest) ?? packs.value?.[0];
  if (!me) {
    return (
      <Page title={ladders.openLeague} nav={<Links />}>
        <p>{ladders.leagueNeedsName}</p>
        <a class="button primary" href={buildHref({ page: "me", ladderId: "" })}>
          {players.pickName}
        </a>
      </Page>
    );
  }
  if (!packs.value || !pack) return <LoadingPage error={packs.error} />;
  const tableSize = Math.min(draft.size, pack.factions.length);
  const ladderId = draft.id.trim().toLowerCase() || slugifyName(draft.name);
  const end = draft.lastDay ? new Date(`${draft.lastDay}T23:59:59`) : undefined;
  const settings = {
    houseBots: !draft.invited,
    waitSeconds: DEFAULT_WAIT_SECONDS,
    publicRecords: false,
    ...draft.chosen,
  };
  if (!draft.invited) settings.publicRecords = true;

  const createLeague = async () => {
    try {
      const { ladder, invitation } = await connectWithKey().ladder.createLadder({
        ladderId,
        name: draft.name.trim(),
        packId: pack.id,
        tableSize,
        timeLimit: durationFromMs(draft.clock * 1000),
        byInvitation: draft.invited,
        endTime: end && timestampFromDate(end),
        ...toRequestFields(settings),
      });
      setFields(EMPTY_DRAFT);
      location.hash = buildHref({ page: "ladder", ladderId: requireField(ladder).id, invitation });
    } catch (failure) {
      if (hasErrorReason(failure, ErrorReason.NAME_TAKEN)) setValidationError("idTaken");
      else if (hasErrorReason(failure, ErrorReason.QUOTA_SPENT)) setValidationError("tooMany");
      else throw failure;
    }
  };

  return (
    <Page title={ladders.openLeague} nav={<Links />}>
      <form
        class="column"
        aria-busy={task.busy}
        onSubmit={(event) => {
          event.preventDefault();
          const isPast = end && !(end > new Date());
          const errorKey = !ID_PATTERN.test(ladderId) ? "badId" : isPast ? "pastDay" : undefined;
          setValidationError(errorKey);
          if (!errorKey) task.run(createLeague);
        }}
      >
        <Field label={ladders.leagueName}>
          <input
            name="league-name"
            value={draft.name}
            maxLength={80}
            onInput={({ currentTarget }) => setFields({ name: currentTarget.value })}
          />
        </Field>
        <div class="fields">
          <Field label={ladders.leagueId}>
            <input
              name="league-id"
              value={draft.id}
              maxLength={32}
              autoCapitalize="none"
              placeholder={slugifyName(draft.name) || "club-2027"}
              aria-invalid={validationError === "badId" || validationError === "idTaken"}
              onInput={({ currentTarget }) => setFields({ id: currentTarget.value })}
            />
          </Field>
          <Field label={ladders.lastDay}>
            <input
              name="last-day"
              type="date"
              max="9999-01-01"
              value={draft.lastDay}
              aria-invalid={validationError === "pastDay"}
              onInput={({ currentTarget }) => setFields({ lastDay: currentTarget.value })}
            />
          </Field>
          <Field label={lobby.seats}>
            <Select
              name="seats"
              value={tableSize}
              options={TABLE_SIZES.filter((n) => n <= pack.factions.length).map((n) => [
                n,
                String(n),
              ])}
              onChange={(size) => setFields({ size })}
            />
          </Field>
          <Field label={lobby.clock}>
            <Select
              name="clock"
              value={draft.clock}
              options={CLOCKS_SECONDS.map((n) => [n, formatDuration(n, locale)])}
              onChange={(clock) => setFields({ clock })}
            />
          </Field>
        </div>
        {packs.value.length > 1 && (
          <Field label={lobby.pack}>
            <Select
              name="pack"
              value={pack.digest}
              options={packs.value.map((candidate) => [
                candidate.digest,
                getLocalizedName(candidate, messages),
              ])}
              onChange={(digest) => setFields({ digest })}
            />
          </Field>
        )}
        <label class="switch">
          <input
            type="checkbox"
            name="invited"
            checked={draft.invited}
            onChange={() => setFields({ invited: !draft.invited })}
          />
          {ladders.onlyInvited}
        </label>
        <SettingsFields
          settings={settings}
          byInvitation={draft.invited}
          onChange={(changed) => setFields({ chosen: { ...draft.chosen, ...changed } })}
        />
        <p class="hint">{ladders.leagueHint}</p>
        <KeyField hint={players.apiKeyHint} />
        <button class="primary">{ladders.create}</button>
        {validationError ? (
          <p class="problem" role="alert">
            {ladders[validationError]}
          </p>
        ) : (
          <ErrorMessage error={task.error} />
        )}
      </form>
    </Page>
  );
}
