"""Plays a game by pressing the page's enabled controls, without knowledge of the rules."""

import itertools
import random

from tests.web.browser import ACTIVE_PROMPT, GAME_OVER_PANEL, TIMEOUT_MS

OPPONENT_TURNS_TIMEOUT_MS = 5 * TIMEOUT_MS
MANOEUVRES = ["send", "spy", "send", "assassinate", "send", "extend"]
ENABLED = ":not(:disabled, [aria-disabled=true])"
LIST_MOVES_SCRIPT = """() =>
    [...document.querySelectorAll(':is([data-move], [data-begins]):enabled')]
    .map(({dataset}) => dataset.move ?? `begin ${dataset.begins}`)"""
SINGLE_PRESS_MOVES = [
    "manifest",
    "special",
    "develop",
    "takeCard",
    "takeMarker",
    "first",
    "resolve",
]


class AutoPlayer:
    """Plays one seat. `played` lists its moves, and `pause(name)` is awaited at checkpoints."""

    def __init__(self, visitor, seed=0, pause=None):
        self.visitor = visitor
        self.random = random.Random(seed)
        self.plan = itertools.cycle(MANOEUVRES)
        self.pause = pause
        self.played = []

    async def finish(self):
        while await self.move():
            pass

    async def move(self):
        """Answer the next prompt. Return False if the game ends first."""
        visitor = self.visitor
        await visitor(f"{ACTIVE_PROMPT}, {GAME_OVER_PANEL}").wait_for(
            timeout=OPPONENT_TURNS_TIMEOUT_MS
        )
        if await visitor(GAME_OVER_PANEL).count():
            return False
        if await visitor("[data-dismiss]").count():
            await self._run_checkpoint("report")
            await visitor.press("[data-dismiss]")
        async with visitor.expect_answer():
            move = await self._choose(await visitor.page.evaluate(LIST_MOVES_SCRIPT))
        self.played.append(move)
        return True

    async def _choose(self, available_moves):
        if "bid" in available_moves:
            if await self.visitor(f".bid .stepper button:last-child{ENABLED}").count():
                await self._press(".bid .stepper button:last-child")
            return await self._play("bid")
        if "begin choose" in available_moves and "choose" not in available_moves:
            await self._press("[data-begins=choose]")
            return await self._play("choose")
        for move in ["choose", "pass", *SINGLE_PRESS_MOVES, "spyCard", "stop"]:
            if move in available_moves:
                return await self._play(move)
        manoeuvre = next(
            candidate for candidate in self.plan if f"begin {candidate}" in available_moves
        )
        await self._run_checkpoint("manoeuvre")
        await self._press(f"[data-begins={manoeuvre}]")
        if manoeuvre == "send":
            await self._run_checkpoint("where")
            contested = ".sector:has(.stack) [data-place]"
            await self._press(
                contested if await self.visitor(contested).count() else "[data-place]"
            )
            for _ in range(3):
                if await self.visitor(f"[data-add]{ENABLED}").count():
                    await self._press(f"[data-add]{ENABLED}")
        if manoeuvre == "spy" and not await self.visitor("[data-move=spy]").count():
            manoeuvre = "spyCard"
        return await self._play(manoeuvre)

    async def _play(self, move):
        await self._run_checkpoint(move)
        await self._press(f"[data-move={move}]:enabled:visible")
        return move

    async def _press(self, selector):
        targets = self.visitor(selector)
        await targets.first.wait_for()
        await self.visitor.press(targets.nth(self.random.randrange(await targets.count())))

    async def _run_checkpoint(self, name):
        if self.pause:
            await self.pause(name)
