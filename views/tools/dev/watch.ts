import { type FSWatcher, readdirSync, statSync, watch } from "node:fs";
import { join, relative } from "node:path";

const ignoredPaths = /(^|\/)(node_modules|testdata|\.(?!env$)[^/]*)$|^(bin|dist|views\/dist)$/;

/**
 * Calls `onChange` with the path, from `root`, of whatever is saved, added or removed. It watches each directory, since
 * on Linux Node's recursive watch walks node_modules and loses a file that an editor saves by renaming.
 */
export function watchTree(root: string, onChange: (path: string) => void) {
  const watchers = new Map<string, FSWatcher>();
  function visit(path: string, changed: boolean) {
    if (ignoredPaths.test(relative(root, path))) return;
    if (changed) onChange(relative(root, path));
    watchers.get(path)?.close();
    try {
      if (!statSync(path).isDirectory()) return;
      watchers.set(
        path,
        watch(path, (_, name) => name && visit(join(path, name), true)),
      );
      for (const name of readdirSync(path)) visit(join(path, name), changed);
    } catch (error) {
      const { code = "" } = error as NodeJS.ErrnoException;
      if (!["ENOENT", "EACCES"].includes(code)) throw error;
    }
  }
  visit(root, false);
}

/** Coalesces the calls of a burst, or those made while `work` runs, into one call of `work`. */
export function batchCalls(work: (items: string[]) => Promise<void>) {
  const pending = new Set<string>();
  let queue = Promise.resolve();
  return (item = "") => {
    if (pending.size === 0) {
      queue = queue.then(async () => {
        await new Promise((resolve) => setTimeout(resolve, 20));
        const items = [...pending];
        pending.clear();
        await work(items);
      });
    }
    pending.add(item);
    return queue;
  };
}
