// Starts Porthole and the peers the same way: as a child process on a free loopback port.
import { type ChildProcess, execFile, execFileSync, spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { makeToolCall, type Request, send } from "./mcp.ts";

export interface Program {
  command: string;
  args?: string[];
  env?: Record<string, string>;
  /** Its cheapest tool call, and a text that the reply contains. */
  smallCall: { request: Request; expected: string };
}

export interface Server {
  /** The MCP endpoint. */
  url: string;
  /** From the start of the process to the answer to its small call. */
  startMs: number;
  residentMiB(): number;
}

export const resolveBenchPath = (path: string) => join(import.meta.dirname, "..", path);

const inherited = { PATH: process.env.PATH, HOME: process.env.HOME };

// The working directory of every program, so that none reads the developer's .env.
export const directory = mkdtempSync(join(tmpdir(), "porthole-bench-"));
chmodSync(directory, 0o755); // Under root, Postgres runs as another user, which needs access.
process.on("exit", () => rmSync(directory, { recursive: true, force: true }));

/** Every Porthole of a run has the same data directory, so those that overlap share one embedded Postgres. */
export const porthole: Program = {
  command: process.env.PORTHOLE_BIN ?? resolveBenchPath("../../bin/porthole"),
  env: { PORTHOLE_DATA_DIR: join(directory, "data") },
  smallCall: { request: makeToolCall("hello"), expected: "Hello, world!" },
};

/** Runs one of a program's subcommands. */
export const runSubcommand = ({ command, env }: Program, ...args: string[]) =>
  execFileSync(command, args, { cwd: directory, env: { ...inherited, ...env }, stdio: "pipe" });

/** Returns 0 after the process exits. */
const residentMiB = ({ pid }: ChildProcess) => Number(spawnSync("ps", ["-o", "rss=", "-p", String(pid)]).stdout) / 1024;

/** Starts one of a program's subcommands, to be watched while it runs. */
export function startSubcommand({ command, env }: Program, ...args: string[]) {
  const running = promisify(execFile)(command, args, { cwd: directory, env: { ...inherited, ...env } });
  return { output: running.then(({ stdout }) => stdout), residentMiB: () => residentMiB(running.child) };
}

/** Porthole in team mode, called with a new member's token. The rate limit is on, and too high to meet. */
export function createTeamMember(): Program {
  const env = { ...porthole.env, PORTHOLE_URL: "http://localhost", PORTHOLE_RATE_LIMIT: "100000000" };
  const email = `${randomUUID()}@example.com`;
  runSubcommand({ ...porthole, env }, "user", "add", email);
  const token = runSubcommand({ ...porthole, env }, "token", "create", email)
    .toString()
    .trim();
  return { ...porthole, env, smallCall: { ...porthole.smallCall, request: { ...porthole.smallCall.request, token } } };
}

/** One of the official MCP Apps examples, with the tool that shows its view. */
export function getExampleProgram(name: string, tool: string, expected = '"content":'): Program {
  const main = resolveBenchPath(`../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
  return {
    command: process.execPath,
    args: ["--require", resolveBenchPath("harness/loopback.cjs"), main],
    env: { NODE_ENV: "production" },
    smallCall: { request: makeToolCall(tool), expected },
  };
}

export const basicExample = getExampleProgram("basic-vanillajs", "get-time", '"time":');

export const spawnProgram = ({ command, args = [], env }: Program, port: string) =>
  spawn(command, args, { cwd: directory, env: { ...inherited, PORT: port, ...env } });

/** Runs a program for as long as `use` takes. */
export async function withServer<T>(program: Program, use: (server: Server) => T | Promise<T>): Promise<T> {
  const port = await findFreePort();
  const url = `http://127.0.0.1:${port}/mcp`;
  const startTime = performance.now();
  const child = spawnProgram(program, String(port));
  child.stdout.resume();
  const closed = once(child, "exit");
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  try {
    while (!(await isListening(port))) {
      if (child.exitCode !== null || performance.now() - startTime > 60_000)
        throw new Error(`${program.command} did not listen on port ${port}.`);
      await sleep(2);
    }
    await send(url, program.smallCall.request);
    return await use({
      url,
      startMs: performance.now() - startTime,
      residentMiB: () => residentMiB(child),
    });
  } catch (error) {
    console.error(`${program.args?.at(-1) ?? program.command} logged:\n${log}`);
    throw error;
  } finally {
    child.kill();
    await closed;
  }
}

async function findFreePort(): Promise<number> {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}

async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  try {
    await once(socket, "connect");
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
