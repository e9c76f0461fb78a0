import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";

import { useMessages } from "../messages";
import { useTickCount } from "./tasks";

const URGENT_SECONDS = 10;
const UNITS = [
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
] as const;

/** Formats `seconds` in its largest whole unit, such as "2 minutes". */
export function formatDuration(seconds: number, locale: string): string {
  const [unit, size] = UNITS.find(([, size]) => seconds >= size && seconds % size === 0) ?? [
    "second",
    1,
  ];
  return (seconds / size).toLocaleString(locale, { style: "unit", unit, unitDisplay: "long" });
}

export function Countdown({ until, skewMs }: { until: Timestamp; skewMs: number }) {
  const { locale } = useMessages();
  useTickCount(500);
  const seconds = Math.max(0, Math.ceil((timestampMs(until) - Date.now() - skewMs) / 1000));
  return (
    <span role="timer" class={`countdown ${seconds <= URGENT_SECONDS ? "urgent" : ""}`}>
      {seconds > 7_200
        ? formatDuration(Math.round(seconds / 3_600) * 3_600, locale)
        : `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`}
    </span>
  );
}
