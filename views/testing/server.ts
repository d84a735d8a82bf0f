// A real Porthole, with its own port and its own Postgres.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, mkdtemp, rm } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const run = promisify(execFile);
const repository = fileURLToPath(new URL("../..", import.meta.url));

export interface TestServer {
  /** Such as http://localhost:41234. */
  url: string;
  /** Waits for a match in what the server prints on standard output. */
  printed(pattern: RegExp): Promise<string>;
  cli(args: string[], stdin?: string): Promise<string>;
  stop(): Promise<void>;
}

/** For a server that must know its address before it starts. */
export async function freePort(): Promise<number> {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}

export async function startServer(settings: Record<string, string>): Promise<TestServer> {
  const directory = await mkdtemp(join(tmpdir(), "porthole-test-"));
  await chmod(directory, 0o755); // Under root, Postgres runs as another user, who must be able to get in.
  const remove = () => rm(directory, { recursive: true, force: true });
  try {
    const binary = process.env.PORTHOLE_BIN ?? join(directory, "porthole");
    if (!process.env.PORTHOLE_BIN) {
      const env = { ...process.env, CGO_ENABLED: "0" };
      await run("go", ["build", "-trimpath", "-o", binary, "./cmd/porthole"], { cwd: repository, env });
    }

    // Neither the developer's settings nor their .env may point a test at real data.
    const inherited = Object.entries(process.env).filter(([name]) => !/^(PORTHOLE_|DATABASE_URL$)/.test(name));
    const env = {
      ...Object.fromEntries(inherited),
      PORT: "0",
      PORTHOLE_DATA_DIR: join(directory, "data"),
      ...settings,
    };
    const options = { cwd: directory, env };

    const child = spawn(binary, [], options);
    const exited = once(child, "exit");
    let log = "";
    child.stderr.on("data", (chunk) => {
      log += chunk;
    });
    let output = "";
    child.stdout.on("data", (chunk) => {
      output += chunk;
    });
    const printed = (pattern: RegExp) =>
      new Promise<string>((resolve, reject) => {
        const look = () => {
          const match = output.match(pattern);
          if (match) resolve(match[0]);
          else child.stdout.once("data", look);
        };
        look();
        exited.then(() => reject(new Error(`Porthole stopped before it printed ${pattern}:\n${log}`)), reject);
      });

    return {
      url: await printed(/http:\/\/\S+(?=\/mcp\b)/),
      printed,
      async cli(args, stdin) {
        const command = run(binary, args, options);
        command.child.stdin?.end(stdin);
        return (await command).stdout;
      },
      async stop() {
        child.kill("SIGTERM");
        await exited;
        await remove();
      },
    };
  } catch (error) {
    await remove();
    throw error;
  }
}
