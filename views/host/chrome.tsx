// The components that the host's pages share.
import type { ComponentChildren } from "preact";
import { Notice } from "../shared/components.tsx";
import type { Site } from "./server.ts";

export function TopBar({
  site,
  pageTitle,
  children,
}: {
  site?: Site;
  pageTitle?: string;
  children?: ComponentChildren;
}) {
  return (
    <header class="top-bar">
      <a class="brand" href="/">
        <img src="/favicon.ico" width="24" height="24" alt="" />
        Porthole
      </a>
      {pageTitle && <h1 class="page-title">{pageTitle}</h1>}
      <nav aria-label="Site">
        {site?.links.map(({ title, href }) => (
          <a key={href} href={href}>
            {title}
          </a>
        ))}
        {site?.email && <span>{site.email}</span>}
      </nav>
      {children}
    </header>
  );
}

/** Replaces a page that failed to load. */
export function ErrorPage({ title, reason }: { title: string; reason: string }) {
  return (
    <main class="error-page">
      <h2>{title}</h2>
      <Notice tone="danger">{reason}</Notice>
      <p>
        <a href={location.href}>Try again</a> or <a href="/">go to the start page</a>.
      </p>
    </main>
  );
}
