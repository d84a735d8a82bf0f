import { formatNumber } from "../shared/format.ts";
import type { ResponseReport } from "./tools.gen.ts";

/** Where the time went. The first three phases are zero on a connection that was reused. */
export function TimingBar({ response: { timing_us, redirects } }: { response: ResponseReport }) {
  if (!timing_us) return null;
  const { dns, connect, tls, wait, download } = timing_us;
  const before = redirects && { Redirects: 1000 * redirects.reduce((sum, { ms }) => sum + ms, 0) };
  const phases = Object.entries({ ...before, DNS: dns, Connect: connect, TLS: tls, Wait: wait, Download: download });
  return (
    <div class="timing">
      <div class="timing-bar" aria-hidden="true">
        {phases.map(([name, us]) => us > 0 && <span key={name} data-phase={name} style={{ flexGrow: us }} />)}
      </div>
      <ul class="soft small" aria-label="Timing">
        {phases.map(([name, us]) => (
          <li key={name} data-phase={name}>
            {name} {formatNumber(us / 1000, { maximumFractionDigits: us < 10_000 ? 1 : 0 })} ms
          </li>
        ))}
      </ul>
    </div>
  );
}
