import { Button, Notice } from "../shared/components.tsx";
import type { Sender } from "./sender.ts";
import type { ExchangeResult } from "./tools.gen.ts";

/** Returns a button's props that run `onPress`, except for the second click of a double click and for a held key. */
export function onSinglePress(onPress: () => void) {
  return {
    onClick: (event: MouseEvent) => event.detail < 2 && onPress(),
    onKeyDown: (event: KeyboardEvent) => event.repeat && event.key === "Enter" && event.preventDefault(),
  };
}

/** Repeats an unchanged write. It is separate from Send, so that a double click cannot trigger it. */
export function SendAgain({ data, sender, enabled }: { data: ExchangeResult; sender: Sender; enabled: boolean }) {
  const status = data.response ? "This write has been sent." : "This write has no response.";
  return (
    <div class="row send-again">
      <span class="soft small" role="status">
        {data.repeat ? "The same write was just sent, so this one was not." : status}
      </span>
      <Button
        variant="quiet"
        icon="refresh"
        busy={!enabled || !sender.canRepeat}
        {...onSinglePress(() => sender.send({ isRepeat: true }))}
      >
        Send again
      </Button>
    </div>
  );
}

/** Says what is known of a press whose response was lost. */
export function LostPressNotice({ isChecked }: { isChecked: boolean }) {
  return isChecked ? (
    <Notice tone="warning">The connection failed before Porthole received this request. You can send it now.</Notice>
  ) : (
    <Notice tone="warning">
      <b>This request may have been sent.</b> The connection to Porthole failed. Checking the outcome…
    </Notice>
  );
}
