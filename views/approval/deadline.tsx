import { useEffect, useState } from "preact/hooks";
import { count, formatTime } from "../shared/format.ts";
import { usePainted } from "../shared/time.tsx";

/** Counts down to `at` from the server's `now`, and then calls `onExpired` until it is unmounted. */
export function Deadline({ at, now, onExpired }: { at: string; now: string; onExpired: () => Promise<unknown> }) {
  const initialSeconds = (Date.parse(at) - Date.parse(now)) / 1000;
  const [seconds, setSeconds] = useState(initialSeconds);
  useEffect(() => {
    const startedAt = Date.now(); // unlike performance.now, it keeps running while the device sleeps
    let timer: ReturnType<typeof setTimeout>;
    function tick() {
      const remainingSeconds = initialSeconds - (Date.now() - startedAt) / 1000;
      setSeconds(remainingSeconds);
      if (remainingSeconds <= 0) onExpired().catch(() => {}); // the next tick retries
      timer = setTimeout(tick, remainingSeconds > 0 ? 1000 : 10_000);
    }
    tick();
    return () => clearTimeout(timer);
  }, [initialSeconds, onExpired]);

  return (
    <time
      class={seconds < 60 ? "small urgent" : "small soft"}
      dateTime={at}
      title={usePainted() ? `Expires ${formatTime(at)}` : ""}
    >
      {seconds > 0 ? `${formatDuration(seconds)} left` : "Time is up"}
    </time>
  );
}

function formatDuration(seconds: number): string {
  if (seconds < 120) return count(Math.ceil(seconds), "second");
  if (seconds < 2 * 3600) return count(Math.round(seconds / 60), "minute");
  if (seconds < 2 * 86_400) return count(Math.round(seconds / 3600), "hour");
  return count(Math.round(seconds / 86_400), "day");
}
