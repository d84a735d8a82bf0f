import { useState } from "preact/hooks";
import { useAction } from "../shared/action.ts";
import { Button, Notice } from "../shared/components.tsx";
import { CopyButton } from "../shared/controls.tsx";
import type { ExplorerCard } from "./bytes.ts";
import "./credentials.css";
import type { RevealedCredentials } from "./tools.gen.ts";

/** Shows the owner what an exchange's placeholders stand for. The model is told nothing of it. */
export function Credentials({ card }: { card: ExplorerCard }) {
  const [revealed, setRevealed] = useState<RevealedCredentials>();
  const action = useAction();
  async function toggleRevealed() {
    setRevealed(revealed ? undefined : await card.press("reveal_credentials", {}));
  }
  return (
    <div class="credentials">
      <div class="row">
        <span class="grow soft small">The model sees placeholders, not your credentials.</span>
        <Button variant="quiet" busy={action.busy} disabled={!card.live} onClick={() => action.run(toggleRevealed)}>
          {revealed ? "Hide credentials" : "Reveal credentials"}
        </Button>
      </div>
      <Notice tone="danger">{action.error}</Notice>
      {revealed && (
        <ul aria-label="Credentials">
          {revealed.credentials.map(({ placeholder, name, value }) => (
            <li key={placeholder}>
              <div class="grow">
                <p class="small">
                  <b>{name}</b> <span class="soft mono">{placeholder}</span>
                </p>
                <p class="mono credential-value">{value}</p>
              </div>
              <CopyButton text={value}>
                Copy<span class="unseen"> {name}</span>
              </CopyButton>
            </li>
          ))}
          {revealed.omitted > 0 && <li class="soft small">{revealed.omitted} more are in the download.</li>}
          {revealed.forgotten > 0 && <li class="soft small">Forgotten or expired: {revealed.forgotten}.</li>}
        </ul>
      )}
    </div>
  );
}

/** Returns the credential if `text` is a placeholder that the card can reveal, or else `text`. */
export async function resolvePlaceholder(card: ExplorerCard, text: string): Promise<string> {
  if (!/^__secret_[0-9a-f]{16}__$/.test(text)) return text;
  const { credentials } = await card.press("reveal_credentials", {});
  return credentials.find(({ placeholder }) => placeholder === text)?.value ?? text;
}

/** Returns the response's body as it was received, with one character for each byte. */
export async function readOriginalBody(card: ExplorerCard): Promise<string> {
  let body = "";
  for (;;) {
    const { bytes, size } = await card.press("read_original_body", { offset: body.length });
    body += atob(bytes);
    if (body.length >= size) return body;
  }
}
