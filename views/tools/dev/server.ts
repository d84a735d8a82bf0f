// Builds and restarts the Go server. The other half is cmd/porthole/dev.go.
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import { broadcast, reportError } from "./proxy.ts";

export const repository = join(import.meta.dirname, "../../..");
export const binary = join(repository, "bin/porthole-dev");

const children = new Set<ChildProcess>();
const events = new EventEmitter().setMaxListeners(0);
let stopping = false;
let holder: ServerProcess | undefined;
let server: ServerProcess | undefined;

interface ServerProcess {
  child: ChildProcess;
  firstLine: string;
}

function trackChild(child: ChildProcess) {
  children.add(child.on("close", () => children.delete(child)));
  return child;
}

/** Runs a command to completion. Returns its output if it failed, or else undefined. */
export function runCommand(command: string, args: string[], cwd = repository): Promise<string | undefined> {
  return new Promise((resolve) => {
    if (stopping) return;
    const options = { cwd, env: { ...process.env, CGO_ENABLED: "0" } };
    trackChild(
      execFile(command, args, options, (error, stdout, stderr) => {
        if (!stopping) resolve(error ? `${stdout}${stderr}`.trim() || error.message : undefined);
      }),
    );
  });
}

/** Returns undefined if the process exits before it is ready. An unexpected exit is reported. */
function startProcess(role: "serve" | "hold"): Promise<ServerProcess | undefined> {
  return new Promise((resolve) => {
    if (stopping) return;
    const child = trackChild(spawn(binary, ["dev", role], { cwd: repository }));
    let log = "";
    child.stderr?.on("data", (chunk) => {
      log = (log + chunk).slice(-4000);
      process.stderr.write(chunk);
    });
    child.stdout?.once("data", (line) => {
      child.stdout?.pipe(process.stdout);
      resolve({ child, firstLine: String(line) });
    });
    child.on("close", () => {
      if (server?.child === child) server = undefined;
      if (!child.killed && !stopping)
        reportError("go", `The server stopped. Save a Go file to start it again.\n${log}`);
      resolve(undefined);
    });
  });
}

async function stopProcess(child?: ChildProcess) {
  if (child?.kill()) await once(child, "close");
}

/** Returns whether a new server started. While the source does not compile, the old one keeps running. */
export async function restartServer(): Promise<boolean> {
  const message = await runCommand("go", [
    "build",
    "-trimpath",
    "-tags=dev",
    "-ldflags=-w",
    "-o",
    binary,
    "./cmd/porthole",
  ]);
  reportError("go", message);
  if (message) return false;
  holder ??= await startProcess("hold");
  const old = server;
  server = undefined;
  await stopProcess(old?.child);
  server = holder && (await startProcess("serve"));
  if (!server) return false;
  events.emit("up");
  broadcast("restarted", null);
  return true;
}

export async function waitForServerPort(): Promise<number> {
  while (!server) await once(events, "up");
  return Number(server.firstLine);
}

export async function stopAll() {
  stopping = true;
  // Ctrl-C has reached the servers already, and a second signal would end them before they stop Postgres.
  for (const child of children) child.spawnfile === binary ? child.stdin?.destroy() : child.kill();
  await Promise.all([...children].map((child) => once(child, "close")));
}
