"""Drives the real app in tests, waiting for its threads instead of for the clock."""

import asyncio
from contextlib import asynccontextmanager
from unittest.mock import patch

import mctui
from mctui.cli.main import _dispatch
from mctui.ui.app import MctuiApp
from mctui.ui.pane.screen import PaneScreen


def lab_app(source, seed=1, paused=True, manual=False, **options):
    agent = mctui.Agent(mctui.load(source), seed, **options)
    return MctuiApp(lambda app: app.open_agent(agent, paused=paused, manual=manual))


def app_of(*arguments):
    """The app that the command line would launch."""
    with patch("mctui.ui.app.launch") as launch, patch("mctui.cli.commands.lab.require_terminal"):
        _dispatch(list(arguments))
    return MctuiApp(*launch.call_args.args)


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def view(self):
        return next(it for it in reversed(self.app.screen_stack) if isinstance(it, PaneScreen)).view

    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines())

    async def settle(self):
        await self.pilot.pause()
        for screen in self.app.screen_stack:
            if isinstance(screen, PaneScreen):
                await asyncio.wrap_future(screen.runner.send(lambda _: None))
        await self.pilot.pause()

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def enter(self, text):
        await self.pilot.press(*text)
        await self.press("enter")

    async def go_to(self, episode):
        await self.press("g")
        await self.enter(str(episode))
        await self.until(lambda: self.view.scene.finished == episode and not self.view.frame.work)

    async def until(self, holds):
        async with asyncio.timeout(60):
            while not holds():
                await self.pilot.pause(0.02)

    async def see(self, text):
        try:
            await self.until(lambda: text in self.text)
        except TimeoutError:
            raise AssertionError(f"{text!r} never showed in:\n{self.text}") from None

    async def click(self, text, shift=(0, 0), nth=0):
        x, y = [(line.index(text), y) for y, line in enumerate(self.lines()) if text in line][nth]
        await self.pilot.click(offset=(x + shift[0], y + shift[1]))
        await self.settle()


@asynccontextmanager
async def using(app, size=(80, 24)):
    async with app.run_test(size=size, notifications=True) as pilot:
        user = User(pilot)
        await user.settle()
        yield user
