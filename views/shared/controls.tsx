// The controls that need a host capability, each with a fallback for hosts that lack it.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button } from "./components.tsx";
import { host } from "./host.ts";
import { reveal } from "./reveal.ts";

/** A card's title, with a detail line under it and buttons beside it. */
export function Header(props: { title: ComponentChildren; detail?: ComponentChildren; children?: ComponentChildren }) {
  return (
    <header class="card-header">
      <div class="grow">
        <h1>{props.title}</h1>
        {props.detail && <p class="soft small">{props.detail}</p>}
      </div>
      {props.children}
    </header>
  );
}

/** Toggles `host.expanded`. */
export function ExpandButton() {
  const { expanded } = host;
  return (
    <Button
      variant="quiet"
      icon={expanded ? "collapse" : "expand"}
      label={expanded ? "Collapse" : "Expand"}
      onClick={() => host.setExpanded(!expanded)}
    />
  );
}

/** A button that calls `attempt`, and shows `text` for manual copying if that fails. */
function ButtonWithFallback(props: {
  icon: "external" | "chat" | "copy";
  variant?: "primary";
  attempt: () => Promise<boolean> | false;
  hint: string;
  text: string;
  successLabel?: string;
  children: ComponentChildren;
}) {
  const [outcome, setOutcome] = useState<{ text: string; succeeded: boolean }>();
  const succeeded = outcome?.text === props.text ? outcome.succeeded : undefined;
  const successLabel = succeeded && props.successLabel;
  return (
    <>
      <Button
        variant={props.variant ?? "quiet"}
        icon={successLabel ? "check" : props.icon}
        onClick={async () => setOutcome({ text: props.text, succeeded: await props.attempt() })}
      >
        {successLabel || props.children}
      </Button>
      {succeeded === false && (
        <p ref={reveal} class="small" role="status" style={{ width: "100%" }}>
          <span class="soft">{props.hint} </span>
          <span class="selectable">{props.text}</span>
        </p>
      )}
    </>
  );
}

export function LinkButton({ url, children }: { url: string; children: ComponentChildren }) {
  const attempt = () => host.can("openLinks") && host.openLink(url);
  return (
    <ButtonWithFallback icon="external" attempt={attempt} hint="Open this in your browser:" text={url}>
      {children}
    </ButtonWithFallback>
  );
}

/** Sends `text` to the chat. It tries even where the host advertises no messages, because VS Code accepts them. */
export function MessageButton({
  text,
  variant,
  children,
}: {
  text: string;
  variant?: "primary";
  children: ComponentChildren;
}) {
  return (
    <ButtonWithFallback
      icon="chat"
      variant={variant}
      attempt={() => host.sendMessage(text)}
      hint="Paste this into the chat:"
      text={text}
    >
      {children}
    </ButtonWithFallback>
  );
}

export function CopyButton({ text, children }: { text: string; children: ComponentChildren }) {
  const attempt = async () => {
    try {
      await navigator.clipboard.writeText(text);
      return true;
    } catch {
      return false;
    }
  };
  return (
    <ButtonWithFallback icon="copy" attempt={attempt} hint="Select and copy:" text={text} successLabel="Copied">
      {children}
    </ButtonWithFallback>
  );
}
