import type { ComponentChildren, InputHTMLAttributes } from "preact";
import { useState } from "preact/hooks";

export function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child.
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

type TextInputProps = Pick<InputHTMLAttributes<HTMLInputElement>, "aria-label" | "inputMode" | "placeholder"> & {
  value: string;
  /** Called on Enter or blur, not for each key: the server may read the whole file again. */
  onCommit(value: string): void;
  onTyping?(typing: boolean): void;
};

export function TextInput({ value, onCommit, onTyping, ...rest }: TextInputProps) {
  const [typed, setTyped] = useState<string>();
  function type(text?: string) {
    setTyped(text);
    onTyping?.(text !== undefined && text !== value);
  }
  function commit() {
    if (typed !== undefined && typed.trim() !== value) onCommit(typed.trim());
    type(undefined);
  }
  return (
    <input
      class="input"
      maxLength={200}
      spellcheck={false}
      autocapitalize="off"
      value={typed ?? value}
      onInput={(event) => type(event.currentTarget.value)}
      onBlur={commit}
      onKeyDown={(event) => event.key === "Enter" && !event.isComposing && commit()}
      {...rest}
    />
  );
}

/** `options` are pairs of a value and its label. The current value is always included. */
export function Select(props: {
  label?: string;
  value: string;
  options: [string, string][];
  onChange(value: string): void;
}) {
  const options = new Map(props.options);
  if (!options.has(props.value)) options.set(props.value, props.value);
  return (
    <select
      class="input"
      aria-label={props.label}
      value={props.value}
      onChange={(event) => props.onChange(event.currentTarget.value)}
    >
      {[...options].map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}
