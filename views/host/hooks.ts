import { useEffect, useState } from "preact/hooks";
import { getErrorMessage } from "./server.ts";

/** Runs `load` once, when the component mounts. Both fields are unset until it settles. */
export function useLoaded<T>(load: () => Promise<T>): { value?: T; error?: string } {
  const [state, setState] = useState({});
  useEffect(() => {
    load().then(
      (value) => setState({ value }),
      (error) => setState({ error: getErrorMessage(error) }),
    );
  }, []);
  return state;
}
