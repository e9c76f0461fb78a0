import { durationFromMs, durationMs } from "@bufbuild/protobuf/wkt";
import type { Ladder } from "@diktat/client";
import { useState } from "preact/hooks";

import { connectWithKey, requireField } from "../net/server";
import { formatDuration } from "../ui/Countdown";
import { Field, Select } from "../ui/fields";
import { ErrorMessage } from "../ui/Page";
import { useTask } from "../ui/tasks";
import { useMessages } from "../messages";

const WAIT_OPTIONS_SECONDS = [0, 10, 30, 60, 120, 300, 600];

/** The settings that a league's owner can change after its creation. */
export interface MutableSettings {
  houseBots: boolean;
  waitSeconds: number;
  publicRecords: boolean;
}

/** Converts `settings` to fields of `CreateLadderRequest` and `UpdateLadderRequest`. */
export const toRequestFields = ({ waitSeconds, ...flags }: MutableSettings) => ({
  ...flags,
  maxWait: durationFromMs(waitSeconds * 1000),
});

interface FieldsProps {
  settings: MutableSettings;
  byInvitation: boolean;
  onChange: (changed: Partial<MutableSettings>) => void;
}

export function SettingsFields({ settings, byInvitation, onChange }: FieldsProps) {
  const { ladders, locale } = useMessages();
  const { houseBots, waitSeconds, publicRecords } = settings;
  const waits = [...new Set([...WAIT_OPTIONS_SECONDS, waitSeconds])].toSorted((a, b) => a - b);
  return (
    <>
      {byInvitation && (
        <label class="switch">
          <input
            type="checkbox"
            name="public-records"
            checked={publicRecords}
            onChange={() => onChange({ publicRecords: !publicRecords })}
          />
          {ladders.publicRecordsOption}
        </label>
      )}
      <label class="switch">
        <input
          type="checkbox"
          name="house-bots"
          checked={houseBots}
          onChange={() => onChange({ houseBots: !houseBots })}
        />
        {ladders.houseBotsOption}
      </label>
      {houseBots && (
        <Field label={ladders.waitOption}>
          <Select
            name="max-wait"
            value={waitSeconds}
            options={waits.map((seconds) => [seconds, formatDuration(seconds, locale)])}
            onChange={(waitSeconds) => onChange({ waitSeconds })}
          />
        </Field>
      )}
    </>
  );
}

interface FormProps {
  ladder: Ladder;
  onSaved: (ladder: Ladder) => void;
}

/** The owner's form for changing an existing league. */
export function LeagueSettings({ ladder, onSaved }: FormProps) {
  const { ladders } = useMessages();
  const task = useTask();
  const [changes, setChanges] = useState<Partial<MutableSettings>>({});
  const [isSaved, setSaved] = useState(false);
  const { houseBots, publicRecords, maxWait } = ladder;
  const waitSeconds = durationMs(requireField(maxWait)) / 1000;
  const settings = { houseBots, publicRecords, waitSeconds, ...changes };

  async function saveSettings() {
    const request = { ladderId: ladder.id, ...toRequestFields(settings) };
    onSaved(requireField((await connectWithKey().ladder.updateLadder(request)).ladder));
    setSaved(true);
  }

  return (
    <form
      class="column league-settings"
      aria-busy={task.busy}
      onSubmit={(event) => {
        event.preventDefault();
        task.run(saveSettings);
      }}
    >
      <h2>{ladders.settings}</h2>
      <SettingsFields
        settings={settings}
        byInvitation={ladder.byInvitation}
        onChange={(changed) => {
          setChanges({ ...changes, ...changed });
          setSaved(false);
        }}
      />
      <button>{ladders.saveSettings}</button>
      <p class="hint" role="status">
        {isSaved && ladders.settingsSaved}
      </p>
      <ErrorMessage error={task.error} />
    </form>
  );
}
