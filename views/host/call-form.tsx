import type { Tool } from "@modelcontextprotocol/client";
import { isToolVisibilityAppOnly } from "@modelcontextprotocol/ext-apps/app-bridge";
import { Button, Notice, TextArea } from "../shared/components.tsx";

/** A tool's name and its unparsed JSON arguments. */
export interface Draft {
  tool: string;
  text: string;
}

interface Props {
  tools: Tool[];
  draft: Draft;
  error?: string;
  onDraft(draft: Draft): void;
  onSubmit(): void;
}

export function CallForm({ tools, draft, error, onDraft, onSubmit }: Props) {
  const tool = tools.find(({ name }) => name === draft.tool);
  const renderOptions = (appOnly: boolean) =>
    tools
      .filter((candidate) => isToolVisibilityAppOnly(candidate) === appOnly)
      .map(({ name }) => <option key={name}>{name}</option>);
  return (
    <div class="call-form">
      <div class="stack">
        <label>
          <span>Tool</span>
          <select
            class="input"
            value={draft.tool}
            onChange={(event) => onDraft({ tool: event.currentTarget.value, text: "{}" })}
          >
            {!tool && <option>{draft.tool}</option>}
            <optgroup label="For the model">{renderOptions(false)}</optgroup>
            <optgroup label="For cards only">{renderOptions(true)}</optgroup>
          </select>
        </label>
        <label for="arguments">
          <span>Arguments, as JSON</span>
          <TextArea
            id="arguments"
            mono
            rows={4}
            autocapitalize="off"
            aria-invalid={error !== undefined}
            value={draft.text}
            onChange={(text) => onDraft({ ...draft, text })}
            onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && onSubmit()}
          />
        </label>
        <Notice tone="danger">{error}</Notice>
        <div>
          <Button variant="primary" onClick={onSubmit}>
            Call tool
          </Button>
        </div>
      </div>
      {tool && <ToolHelp tool={tool} />}
    </div>
  );
}

interface Property {
  type?: string | string[];
  enum?: unknown[];
  description?: string;
}

function ToolHelp({ tool }: { tool: Tool }) {
  const { properties = {}, required = [] } = tool.inputSchema;
  return (
    <div class="tool-help">
      <p>{tool.description}</p>
      <dl>
        {Object.entries(properties as Record<string, Property>).map(([name, property]) => (
          <div key={name}>
            <dt>
              <code>{name}</code>{" "}
              {(property.enum ?? [property.type].flat()).filter((kind) => kind !== "null").join(" | ")}
              {required.includes(name) && ", required"}
            </dt>
            <dd>{property.description}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
