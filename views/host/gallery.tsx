import { isToolVisibilityAppOnly } from "@modelcontextprotocol/ext-apps/app-bridge";
import { useRef, useState } from "preact/hooks";
import { Button, Icon } from "../shared/components.tsx";
import type { Example, Server } from "./server.ts";
import "./gallery.css";

interface Props {
  server: Server;
  onExample(example: Example): void;
  onTool(name: string): void;
}

export function Gallery({ server: { site, tools }, onExample, onTool }: Props) {
  return (
    <main class="gallery">
      <div class="welcome">
        <div>
          <h1>Interactive apps, inside your chat</h1>
          <p>Pick an example to see the card that would appear in a conversation, and what the model would be told.</p>
        </div>
        <McpUrl url={site.mcpUrl} />
      </div>

      {site.apps.map((app) => (
        <section key={app.name} class="gallery-section">
          <div>
            <h2>{app.title}</h2>
            <p>{app.summary}</p>
          </div>
          <div class="tiles">
            {app.examples.map((example) => (
              <button key={example.title} type="button" class="tile" onClick={() => onExample(example)}>
                <strong>{example.title}</strong>
                <Icon name="right" />
                <span>{example.description}</span>
              </button>
            ))}
          </div>
        </section>
      ))}

      <section class="gallery-section">
        <div>
          <h2>Call any tool</h2>
          <p>Write the arguments yourself, as the model would.</p>
        </div>
        <div class="row">
          {tools
            .filter((tool) => !isToolVisibilityAppOnly(tool))
            .map(({ name, title }) => (
              <button key={name} type="button" class="chip" title={title} onClick={() => onTool(name)}>
                <code>{name}</code>
              </button>
            ))}
        </div>
      </section>

      <footer>Porthole {site.version}</footer>
    </main>
  );
}

function McpUrl({ url }: { url: string }) {
  const inputRef = useRef<HTMLInputElement>(null);
  const [status, setStatus] = useState("Give it to any MCP client to get these apps there.");
  const copyUrl = () => {
    inputRef.current?.select();
    navigator.clipboard.writeText(url).then(
      () => setStatus("Copied."),
      () => setStatus("The browser would not copy it. It is selected for you."),
    );
  };
  return (
    <div class="mcp-url">
      <label for="mcp-url">MCP URL</label>
      <div class="row">
        <input class="input mono" id="mcp-url" ref={inputRef} readOnly value={url} />
        <Button icon="copy" onClick={copyUrl}>
          Copy
        </Button>
      </div>
      <p role="status">{status}</p>
    </div>
  );
}
