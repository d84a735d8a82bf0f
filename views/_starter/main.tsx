// This entry point bundles its own zod. With zod 4.7, the others reject a host that omits any style variable.
import { App, applyDocumentTheme, applyHostStyleVariables } from "@modelcontextprotocol/ext-apps/app-with-deps";

/** The structured result of both tools. It mirrors the Go type roll. */
type Roll = { sides: number; value: number };
type ToolResult = Awaited<ReturnType<App["callServerTool"]>>;

const app = new App({ name: "dice", version: "0.1.0" });
const output = document.querySelector("output") as HTMLOutputElement;
const button = document.querySelector("button") as HTMLButtonElement;
let roll: Roll | undefined;

function applyTheme() {
  const context = app.getHostContext();
  if (context?.theme) applyDocumentTheme(context.theme);
  if (context?.styles?.variables) applyHostStyleVariables(context.styles.variables);
}

function renderResult(result: ToolResult) {
  if (result.isError || !result.structuredContent) {
    output.value = result.content.find((block) => block.type === "text")?.text ?? "The tool returned no roll.";
    return;
  }
  roll = result.structuredContent as Roll;
  output.value = `Rolled ${roll.value} of ${roll.sides}`;
  button.disabled = false;
}

async function rollAgain() {
  renderResult(await app.callServerTool({ name: "roll_again", arguments: { sides: roll?.sides } }));
  if (!app.getHostCapabilities()?.updateModelContext) return;
  // The model does not see the view's tool calls, so send it what the card now shows.
  await app.updateModelContext({ content: [{ type: "text", text: `The card now shows: ${output.value}` }] });
}

function renderError(error: Error) {
  output.value = error.message;
}

// Set the handlers before connect: the host sends the tool's result right after the handshake.
app.ontoolresult = renderResult;
app.ontoolcancelled = () => renderError(new Error("The roll was cancelled."));
app.onhostcontextchanged = applyTheme;
button.onclick = () => rollAgain().catch(renderError);
app.connect().then(applyTheme, renderError);
