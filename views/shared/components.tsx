// The controls that every view shares. None of them calls the host.

import "./theme.css";
import "./components.css";
import type { ButtonHTMLAttributes, ComponentChildren, Ref, TextareaHTMLAttributes } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon, type IconName } from "./icon.tsx";
import { reveal } from "./reveal.ts";

export { Icon, type IconName };

export type Tone = "neutral" | "info" | "success" | "warning" | "danger";

type ButtonProps = Omit<ButtonHTMLAttributes<HTMLButtonElement>, "class" | "icon"> & {
  variant?: "primary" | "quiet" | "danger";
  icon?: IconName;
  /** The accessible name of a button that has only an icon. */
  label?: string;
  /** Ignores presses, like `disabled`, but keeps the keyboard focus. */
  busy?: boolean;
};

export function Button({ variant, icon, label, busy, onClick, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      class={`button ${variant ?? ""} ${children ? "" : "icon-only"}`}
      aria-label={label}
      title={label}
      aria-disabled={busy || undefined}
      onClick={busy ? undefined : onClick}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

/** A single choice among a few options. It replaces a dropdown, which an inline card would clip. */
export function Segmented<T extends string>(props: {
  label: string;
  options: readonly { value: T; label: ComponentChildren }[];
  value: T;
  onChange: (value: T) => void;
}) {
  return (
    <fieldset class="segmented" aria-label={props.label}>
      {props.options.map(({ value, label }) => (
        <button key={value} type="button" aria-pressed={value === props.value} onClick={() => props.onChange(value)}>
          {label}
        </button>
      ))}
    </fieldset>
  );
}

type TextAreaProps = Omit<TextareaHTMLAttributes<HTMLTextAreaElement>, "class" | "value" | "onChange"> & {
  value: string;
  onChange: (value: string) => void;
  mono?: boolean;
};

/** A text area that resizes to its content. */
export function TextArea({ value, onChange, mono, ...rest }: TextAreaProps) {
  const ref = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const textArea = ref.current;
    if (!textArea) return;
    const fitHeight = () => {
      textArea.style.height = "auto";
      textArea.style.height = `${textArea.scrollHeight + 2}px`;
    };
    fitHeight();
    // A new width rewraps the text. Resizing inside the observer's callback would raise a loop error.
    const observer = new ResizeObserver(() => requestAnimationFrame(fitHeight));
    observer.observe(textArea);
    return () => observer.disconnect();
  }, [value]);
  return (
    <textarea
      ref={ref}
      class={mono ? "input mono" : "input"}
      rows={2}
      spellcheck={!mono}
      value={value}
      onInput={(event) => onChange(event.currentTarget.value)}
      {...rest}
    />
  );
}

/** A search input. Combine it with `useDebounced` to query the server. */
export function SearchBox(props: {
  label: string;
  placeholder: string;
  value: string;
  onChange: (value: string) => void;
  onKeyDown?: (event: KeyboardEvent) => void;
  inputRef?: Ref<HTMLInputElement>;
}) {
  return (
    <input
      ref={props.inputRef}
      class="input"
      type="search"
      aria-label={props.label}
      placeholder={props.placeholder}
      maxLength={200}
      value={props.value}
      onInput={(event) => props.onChange(event.currentTarget.value)}
      onKeyDown={props.onKeyDown}
    />
  );
}

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge tone-${tone}`}>{children}</span>;
}

const noticeIcons: Record<Tone, IconName> = {
  neutral: "info",
  info: "info",
  success: "check",
  warning: "alert",
  danger: "alert",
};

/** A message that screen readers announce. It renders nothing without children. */
export function Notice({ tone = "neutral", children }: { tone?: Tone; children: ComponentChildren }) {
  if (!children) return null;
  const isAlert = tone === "danger";
  return (
    <div ref={isAlert ? reveal : undefined} class={`notice tone-${tone}`} role={isAlert ? "alert" : "status"}>
      <Icon name={noticeIcons[tone]} />
      <div class="grow">{children}</div>
    </div>
  );
}

/** Lists what was truncated, omitted or assumed. It is never collapsed. */
export function Notes({ notes }: { notes?: string[] }) {
  if (!notes?.length) return null;
  return (
    <ul class="notes soft small" aria-label="Notes">
      {notes.map((note) => (
        <li key={note}>
          <Icon name="info" />
          {note}
        </li>
      ))}
    </ul>
  );
}

/** A placeholder for content that is loading. */
export function Skeleton({ width = "100%", height = 16 }: { width?: string; height?: number }) {
  return <div class="skeleton" style={{ width, height: `${height}px` }} />;
}
