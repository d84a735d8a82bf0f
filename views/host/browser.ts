// The browser operations that a view can request. `openLink` and `download` return false if they reject the request.
import type { EmbeddedResource, ResourceLink } from "@modelcontextprotocol/client";

export function openLink(url: string): boolean {
  const parsed = URL.parse(url);
  if (parsed?.protocol !== "https:" && parsed?.protocol !== "http:") return false;
  open(parsed, "_blank", "noopener,noreferrer");
  return true;
}

export function getFileName(item: EmbeddedResource | ResourceLink): string {
  const uri = item.type === "resource" ? item.resource.uri : item.uri;
  return decodeURIComponent(uri.slice(uri.lastIndexOf("/") + 1)) || "download";
}

export function download(item: EmbeddedResource | ResourceLink): boolean {
  if (item.type === "resource_link") return openLink(item.uri);
  const { resource } = item;
  const bytes = "text" in resource ? resource.text : Uint8Array.from(atob(resource.blob), (c) => c.charCodeAt(0));
  const link = document.createElement("a");
  // A blob has the host's origin, so it must not carry a type that a browser would render.
  link.href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  link.download = getFileName(item);
  link.click();
  URL.revokeObjectURL(link.href);
  return true;
}
