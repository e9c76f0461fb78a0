/** Player registration, sign-in and account management. */

import { ErrorReason, newToken } from "@diktat/client";

import { type Identity, getIdentity, setIdentity } from "./identity";
import { isConnectionError } from "./outage";
import { listCredentials, removeCredential } from "./credentials";
import { connect, connectWithKey, endSession, hasErrorReason, requireField } from "./server";
import { rotateSessionId } from "./session";
import { localStore } from "./storage";

const KEY_PATTERN = /^[\w-]{32,256}$/;

export const isWellFormedKey = (text: string) => KEY_PATTERN.test(text);

export const isKeyRejected = (error: unknown) =>
  hasErrorReason(error, ErrorReason.PLAYER_KEY_INVALID, ErrorReason.BANNED);

/**
 * Registers `name`. The key is saved first, so a retry after a lost response finds the same player.
 */
export async function registerPlayer(name: string): Promise<void> {
  const storageKey = `registering.${name}`;
  const pendingKey = localStore.get(storageKey);
  const key = pendingKey ?? newToken();
  localStore.set(storageKey, key);
  try {
    const player = requireField(
      (await connectWithKey().players.registerPlayer({ name, key })).player,
    );
    setIdentity({ id: player.id, name: player.name, key });
    localStore.remove(storageKey);
  } catch (error) {
    if (!pendingKey && !isConnectionError(error)) localStore.remove(storageKey);
    throw error;
  }
}

const getPlayerByKey = async (key: string) =>
  requireField((await connect({ playerKey: key }).players.getPlayer({})).player);

export async function signIn(key: string): Promise<void> {
  const { id, name } = await getPlayerByKey(key);
  if (getIdentity()?.id !== id) signOut();
  else if (getIdentity()?.key !== key) removePlayerCredentials(id);
  setIdentity({ id, name, key });
}

function removePlayerCredentials(playerId: string): void {
  for (const credential of listCredentials())
    if (credential.player === playerId) removeCredential(credential);
}

/** Deletes the key and the player's tokens locally, then asks the server to revoke the tokens. */
export function signOut(): void {
  const me = getIdentity();
  if (!me) return;
  removePlayerCredentials(me.id);
  setIdentity(undefined);
  // This fails if the key is invalid, and then its tokens are too, or after a long outage.
  endSession(me.key, rotateSessionId()).catch(() => undefined);
}

/** Throws if the key is invalid. Saves a changed name, and a `newKey` whose response was lost. */
export async function checkIdentity({ key, newKey }: Identity): Promise<void> {
  let found: Pick<Identity, "name"> & Partial<Identity>;
  try {
    found = { name: (await getPlayerByKey(key)).name };
  } catch (error) {
    if (!newKey || !isKeyRejected(error)) throw error;
    found = { name: (await getPlayerByKey(newKey)).name, key: newKey, newKey: undefined };
  }
  const current = getIdentity();
  if (current?.key !== key) return;
  if (found.key) removePlayerCredentials(current.id);
  setIdentity({ ...current, ...found });
}

export async function replaceKey(me: Identity): Promise<void> {
  const newKey = me.newKey ?? newToken();
  setIdentity({ ...me, newKey });
  await connect({ playerKey: me.key }).players.replacePlayerKey({ newKey });
  removePlayerCredentials(me.id); // The server has revoked them. The new key gets new ones.
  setIdentity({ id: me.id, name: me.name, key: newKey });
}

export async function deletePlayer({ id, key }: Identity): Promise<void> {
  try {
    await connect({ playerKey: key }).players.deletePlayer({});
  } catch (error) {
    // The key is invalid both after a retried deletion and after a key replacement, so check
    // whether the player still exists.
    if (!hasErrorReason(error, ErrorReason.PLAYER_KEY_INVALID)) throw error;
    if ((await connect().players.getPlayer({ player: id })).player?.name) throw error;
  }
  signOut();
}
