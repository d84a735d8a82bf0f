import { useAction } from "../shared/action.ts";
import { type Card, mountCard } from "../shared/card.tsx";
import { Button, Notice } from "../shared/components.tsx";
import { Header, LinkButton } from "../shared/controls.tsx";
import { count } from "../shared/format.ts";
import { host } from "../shared/host.ts";
import { Time } from "../shared/time.tsx";
import type { Greeting, Tools } from "./tools.gen.ts";

function Hello({ data, live, call, press, show }: Card<Tools, Greeting>) {
  const action = useAction();

  async function refreshTime() {
    show({ ...data, ...(await call("get_time", {})) });
  }

  async function wave() {
    const greeting = await press("wave", {});
    show(greeting);
    host.tellModel(`The person waved at ${greeting.id}. Waves so far: ${greeting.waves}.`);
  }

  return (
    <>
      <Header title={data.message} detail={<Time at={data.time} format={{ timeStyle: "medium" }} />}>
        <Button variant="quiet" icon="refresh" label="Refresh the time" onClick={() => action.run(refreshTime)} />
      </Header>
      <div class="row">
        <Button variant="primary" disabled={!live} busy={action.busy} onClick={() => action.run(wave)}>
          Wave
        </Button>
        <span class="soft grow" role="status">
          {count(data.waves, "wave")}
        </span>
        <LinkButton url={data.url}>Open as a page</LinkButton>
      </div>
      <Notice tone="danger">{action.error}</Notice>
    </>
  );
}

mountCard("hello", Hello);
