import { useState } from "preact/hooks";

import { Confirm } from "../lobby/Confirm";
import { isolateBidi } from "../names";
import { checkIdentity, deletePlayer, isKeyRejected, replaceKey, signOut } from "../net/account";
import { type Identity, useIdentity } from "../net/identity";
import { useOutage } from "../net/outage";
import { buildHref, MAIN_LADDER } from "../routes";
import { CopyField } from "../ui/CopyField";
import { Page, ErrorMessage } from "../ui/Page";
import { useLoaded, useTask } from "../ui/tasks";
import { useMessages } from "../messages";
import { Links } from "./Links";
import { Register, SignIn } from "./SignIn";

type Notice = "registered" | "replaced" | "deleted" | "signedOut";

interface Props {
  me: Identity;
  ladderId: string;
  notice: Notice | undefined;
  onNotice: (notice: Notice | undefined) => void;
}

function SignedIn({ me, ladderId, notice, onNotice }: Props) {
  const { ladders, players } = useMessages();
  const task = useTask();
  const [pendingAction, setPendingAction] = useState<"replace" | "signOut" | "delete">();
  const outage = useOutage();
  const check = useLoaded(task.busy ? undefined : `${me.key} ${!outage}`, () => checkIdentity(me));
  const isRejected = isKeyRejected(check.error);
  const isNewKey = notice === "registered" || notice === "replaced";
  const keyField = <CopyField label={players.yourKey} name="player-key" value={me.key} />;
  const actions = {
    replace: () => task.run(() => replaceKey(me).then(() => onNotice("replaced"))),
    delete: () => task.run(() => deletePlayer(me).then(() => onNotice("deleted"))),
    signOut: () => {
      signOut();
      onNotice("signedOut");
    },
  };
  return (
    <>
      <p>{players.signedIn}</p>
      <section class="key">
        <h2>{players.keepKey}</h2>
        <p>{players.onlyWayBack}</p>
        {isNewKey ? (
          keyField
        ) : (
          <details>
            <summary>{players.showKey}</summary>
            {keyField}
          </details>
        )}
      </section>
      <a
        class="button primary"
        href={buildHref({ page: "rated", ladderId: ladderId || MAIN_LADDER })}
      >
        {ladders.play}
      </a>
      <div class="buttons" aria-busy={task.busy}>
        {(["replace", "signOut", "delete"] as const).map((action) => (
          <button
            key={action}
            data-account={action}
            aria-disabled={task.busy}
            onClick={() => task.busy || setPendingAction(action)}
          >
            {players[action].label}
          </button>
        ))}
      </div>
      <ErrorMessage error={isRejected ? check.error : task.error} />
      {isRejected && (
        <SignIn
          onDone={() => {
            task.clear();
            onNotice(undefined);
          }}
        />
      )}
      {pendingAction && (
        <Confirm
          title={players[pendingAction].question(isolateBidi(me.name))}
          text={players[pendingAction].hint}
          confirm={players[pendingAction].confirm}
          onConfirm={actions[pendingAction]}
          onClose={() => setPendingAction(undefined)}
        >
          {pendingAction === "signOut" && !isRejected && keyField}
        </Confirm>
      )}
    </>
  );
}

/**
 * The registration and account page. `ladderId` is the ladder that the user wants to enter next.
 */
export function Account({ ladderId }: { ladderId: string }) {
  const { players } = useMessages();
  const me = useIdentity();
  const [notice, setNotice] = useState<Notice>();
  return (
    <Page title={me?.name ?? players.pickName} nav={<Links />}>
      {me ? (
        <SignedIn key={me.id} me={me} ladderId={ladderId} notice={notice} onNotice={setNotice} />
      ) : (
        <>
          <Register onDone={() => setNotice("registered")} />
          <SignIn onDone={() => setNotice(undefined)} />
        </>
      )}
      <div role="status">{notice && <p class="notice">{players.news[notice]}</p>}</div>
    </Page>
  );
}
