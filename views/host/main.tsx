// The built-in host: a playground at /, and each card's own page at /card/<view>/<id>.
import { render } from "preact";
import "../shared/theme.css";
import "./host.css";
import { CardPage } from "./card-page.tsx";
import { ErrorPage, TopBar } from "./chrome.tsx";
import { useLoaded } from "./hooks.ts";
import { useLatestServer } from "./latest.ts";
import { Playground } from "./playground.tsx";
import { connect } from "./server.ts";

function Host() {
  const { value, error } = useLoaded(connect);
  const server = useLatestServer(value);
  if (!server) {
    return (
      <>
        <TopBar />
        {error && <ErrorPage title="Porthole did not answer" reason={error} />}
      </>
    );
  }
  const [, name, id] = location.pathname.match(/^\/card\/([^/]+)\/(.+)$/) ?? [];
  return name && id ? <CardPage server={server} name={name} escapedId={id} /> : <Playground server={server} />;
}

document.title = "Porthole";
render(<Host />, document.getElementById("root") as HTMLElement);
