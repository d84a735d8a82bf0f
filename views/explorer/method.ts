import type { Header } from "./tools.gen.ts";

type Request = { method: string; headers: Header[]; body: string };

/** The body and its headers, kept while the method is one that has no body. */
export type SavedBody = { headers: Header[]; body: string };

export const isReadMethod = (method: string) => ["GET", "HEAD", "OPTIONS"].includes(method);
const describesBody = ({ name }: Header) => /^content-(type|length|encoding)$/i.test(name.trim());

/** Returns the edits for a change of method: GET, HEAD and OPTIONS remove the body, and another method restores it. */
export function changeMethod(
  { method, headers, body }: Request,
  nextMethod: string,
  saved?: SavedBody,
): Partial<Request> & { savedBody?: SavedBody } {
  const otherHeaders = headers.filter((header) => !describesBody(header));
  if (isReadMethod(nextMethod) && !isReadMethod(method) && body) {
    const savedBody = { body, headers: headers.filter(describesBody) };
    return { method: nextMethod, headers: otherHeaders, body: "", savedBody };
  }
  if (!isReadMethod(nextMethod) && saved && !body) {
    return { method: nextMethod, headers: [...otherHeaders, ...saved.headers], body: saved.body, savedBody: undefined };
  }
  return { method: nextMethod };
}
