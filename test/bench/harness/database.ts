// A team's database, which Porthole and its peers read over loopback TCP with the same login.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeToolCall } from "./mcp.ts";
import { directory, type Program, porthole, resolveBenchPath, withServer } from "./servers.ts";

export interface Database {
  /** The reader's URL. */
  url: string;
  /** A Porthole that has it as the source `bench`. */
  porthole: Program;
}

/** Runs a script, and discards what it prints. */
export const runPsql = (url: string, ...options: string[]) =>
  execFileSync("psql", ["--no-psqlrc", "--set=ON_ERROR_STOP=1", ...options, url], {
    stdio: ["ignore", "ignore", "inherit"],
  });

/** The URL of a running Porthole's embedded database. */
export function getEmbeddedDatabaseURL({ env }: Program): string {
  const home = join(env?.PORTHOLE_DATA_DIR ?? "", "postgres");
  const read = (file: string) => readFileSync(join(home, file), "utf8");
  const [, , , port, sockets, address] = read("data/postmaster.pid").split("\n");
  const host = encodeURIComponent(address?.trim() || join(home, "data", sockets ?? ""));
  return `postgres://postgres:${read("password").trim()}@/porthole?host=${host}&port=${port}`;
}

/** Runs `use` with a Postgres that has the tables that `script` creates. */
export function withDatabase<T>(script: string, use: (database: Database) => Promise<T>): Promise<T> {
  // An embedded Postgres listens on loopback where a comma keeps its path from naming a socket.
  const data = join(directory, "source,tcp");
  return withServer({ ...porthole, env: { PORTHOLE_DATA_DIR: data } }, async () => {
    const read = (file: string) => readFileSync(join(data, "postgres", file), "utf8").trim();
    const port = read("data/postmaster.pid").split("\n")[3];
    const as = (login: string) => `postgres://${login}:${read("password")}@127.0.0.1:${port}/postgres?sslmode=disable`;
    const reader = `CREATE ROLE reader LOGIN PASSWORD '${read("password")}';
      GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader`;
    const setUp = ["SET client_min_messages = error; DROP ROLE IF EXISTS reader", script, reader, "VACUUM ANALYZE"];
    runPsql(as("postgres"), ...setUp.map((sql) => `--command=${sql}`));
    const url = as("reader");
    try {
      return await use({ url, porthole: { ...porthole, env: { ...porthole.env, PORTHOLE_SOURCE_BENCH: url } } });
    } finally {
      runPsql(as("postgres"), "--command=DROP OWNED BY reader");
    }
  });
}

/** DBHub, in its read-only mode. */
export function configureDBHub({ url }: Database): Program {
  const config = join(directory, "dbhub.toml");
  const tool = `name = "execute_sql"\nsource = "bench"\nreadonly = true`;
  writeFileSync(config, `[[sources]]\nid = "bench"\ndsn = "${url}"\n\n[[tools]]\n${tool}\n`);
  return {
    command: process.execPath,
    args: [resolveBenchPath("../node_modules/@bytebase/dbhub/dist/index.js"), "--transport=http", `--config=${config}`],
    env: { NODE_ENV: "production", DBHUB_HOST: "127.0.0.1" },
    smallCall: { request: makeToolCall("execute_sql", { sql: "select 1" }), expected: "?column?" },
  };
}
