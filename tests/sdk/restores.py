"""A two-seat match that is restored from a backup while a bot is disconnected, then diverges."""

import shutil
import time
from pathlib import Path

from diktat_client import Client
from diktat_server import back_up_store
from tests.sdk.helpers import TIMEOUT_SECONDS
from tests.support.proxy import Proxy
from tests.support.servers import ServerProcess
from tests.support.waiting import wait_until


class RestoredMatch:
    """The bot plays `ticket` through `proxy`. The other seat is played from here."""

    def __init__(self, directory, time_limit=None):
        self._time_limit = time_limit
        self._store, self._backup = directory / "diktat.db", directory / "backup.db"
        self.server = ServerProcess(self._store, "--limit", "seat_talk_per_second=100")

    def __enter__(self):
        self.server.start()
        self.proxy = Proxy(self.server.address).__enter__()
        self.client = Client(self.server.address)
        lobby = self.client.create_match(
            seats=2, rules={"cycles": 2, "trading": False}, time_limit=self._time_limit
        )
        self._own_ticket = self.client.join(lobby, faction="coordination")
        self.ticket = self.client.join(lobby)
        self.table = self.client.open(self._own_ticket)
        return self

    def __exit__(self, *_):
        self.table.close()
        self.client.close()
        self.proxy.__exit__()
        self.server.kill()

    def wait_for_prompt(self):
        return wait_until(lambda: self.table.prompt, "the bot to answer")

    def play_default(self):
        prompt = self.wait_for_prompt()
        cursor = self.table.act(prompt.choices.default_action, prompt)
        wait_until(lambda: self.table.cursor >= cursor)

    def play_until_bot_is_prompted(self):
        """Play until the bot has a prompt. The bot must be unable to answer yet."""
        self.play_default()
        while self.table.prompt:
            self.play_default()

    def back_up(self):
        """Back the store up while the bot has no prompt."""
        self.wait_for_prompt()
        back_up_store(str(self._store), str(self._backup))

    def restore(self):
        self.proxy.reject_connections()
        self.table.close()
        self.server.kill()
        for suffix in ("-wal", "-shm"):
            Path(f"{self._store}{suffix}").unlink(missing_ok=True)
        shutil.copy(self._backup, self._store)
        self.server.start()
        self.table = self.client.open(self._own_ticket)

    def restore_and_diverge(self, beyond, lost_moves=3):
        """Restore, then reconnect the bot to a prompt, `beyond` updates past its old cursor."""
        self.play_default()
        self.back_up()
        self.table.talk("Lost.")
        for _ in range(lost_moves):
            self.play_default()
        self.wait_for_prompt()
        lost_cursor = self.table.cursor
        time.sleep(0.5)  # A batched stream holds the update of the bot's own answer for 250 ms.
        self.restore()
        self.play_until_bot_is_prompted()
        assert self.table.cursor < lost_cursor + beyond
        while self.table.talk("Kept.") < lost_cursor + beyond:
            pass
        self.proxy.accept_connections()

    def play_to_end(self):
        while True:
            if prompt := self.table.prompt:
                self.table.act(prompt.choices.default_action, prompt)
            if self.table.next(TIMEOUT_SECONDS) is None:
                return self.table.match.winners
