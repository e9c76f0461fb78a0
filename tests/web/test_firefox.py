"""The main paths in Firefox. Playwright drives only its own build of it, so these use Selenium."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.web.auto_player import ENABLED, LIST_MOVES_SCRIPT, SINGLE_PRESS_MOVES
from tests.web.browser import (
    ACTIVE_PROMPT,
    AXE_PATH,
    FIND_OVERFLOW_SCRIPT,
    GAME_OVER_PANEL,
    RUN_AXE_SCRIPT,
    TIMEOUT_MS,
)

pytestmark = pytest.mark.tools

RECORD_ERRORS_SCRIPT = """window.faults = [];
    addEventListener('error', ({message}) => faults.push(message));
    addEventListener('unhandledrejection', ({reason}) => faults.push(String(reason)));
    addEventListener('securitypolicyviolation', (event) => faults.push(event.violatedDirective));"""
GET_TEXT_SCRIPT = (
    "return [...document.querySelectorAll(arguments[0])].map((it) => it.textContent).join(' ')"
)


class FirefoxUser:
    """A driver for one Firefox instance with its own profile."""

    def __init__(self, driver, origin):
        self.driver, self.origin = driver, origin

    def until(self, condition, description):
        return WebDriverWait(self.driver, TIMEOUT_MS / 1000, 0.05).until(
            lambda _: condition(), f"gave up waiting for {description}"
        )

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector):
        return self.until(lambda: self.all(selector), selector)[0]

    def wait_for_removal(self, selector):
        self.until(lambda: not self.all(selector), f"{selector} to go")

    def reads(self, selector, text):
        self.until(
            lambda: text in self.driver.execute_script(GET_TEXT_SCRIPT, selector), repr(text)
        )

    def press(self, *selectors):
        """Click each of `selectors` once it is enabled: a new move is briefly disabled."""
        for selector in selectors:
            self.find(selector + ENABLED).click()

    def write(self, name, text):
        """Type `text` one key at a time.

        An element's `send_keys` allows no rendering between keys.
        """
        self.press(f'[name="{name}"]')
        keys = ActionChains(self.driver)
        for key in text:
            keys.send_keys(key).pause(0.02)
        keys.perform()

    def choose(self, name, value):
        Select(self.find(f"[name={name}]")).select_by_value(value)

    def navigate(self, link):
        self.driver.get("about:blank")
        self.driver.get(link if link.startswith("http") else self.origin + link)
        self.driver.execute_script(RECORD_ERRORS_SCRIPT)

    def check_screen(self):
        run = self.driver.execute_script
        if not run("return 'axe' in window"):
            run(AXE_PATH.read_text(encoding="utf-8"))
        assert run(f"return ({RUN_AXE_SCRIPT})()") + run(f"return ({FIND_OVERFLOW_SCRIPT})()") == []
        assert run("return window.faults") == []

    def move(self):
        """Answer the prompt: with a team of Emissaries where one can be sent."""
        prompt = self.find(ACTIVE_PROMPT).get_attribute("data-prompt")
        available_moves = self.driver.execute_script(f"return ({LIST_MOVES_SCRIPT})()")
        if "begin send" in available_moves:
            self.press("[data-begins=send]", "[data-place]", "[data-add=emissary]")
            available_moves = ["send"]
        moves = ["send", "bid", "pass", "choose", "stop", *SINGLE_PRESS_MOVES]
        move = next(candidate for candidate in moves if candidate in available_moves)
        self.press(f"[data-move={move}]")
        self.wait_for_removal(f'.prompt[data-prompt="{prompt}"]')
        return move


@pytest.fixture(scope="module")
def firefox_users(server, web_directory):
    """Yield two users: English in a wide window, and French in a narrow one."""
    firefox = shutil.which("firefox-esr") or shutil.which("firefox")
    geckodriver = shutil.which("geckodriver")
    assert firefox, "these tests need firefox-esr or firefox on the PATH"
    assert geckodriver, "these tests need geckodriver on the PATH"

    def start_firefox(language):
        options = webdriver.FirefoxOptions()
        options.binary_location = firefox
        options.add_argument("-headless")
        options.set_preference("network.proxy.type", 0)
        options.set_preference("intl.accept_languages", language)
        options.set_preference("ui.prefersReducedMotion", 1)
        return webdriver.Firefox(options, webdriver.FirefoxService(geckodriver))

    with start_firefox("en-GB") as wide, start_firefox("fr-FR") as narrow:
        wide.set_window_size(1440, 980)
        narrow.set_window_size(500, 900)
        yield [FirefoxUser(driver, f"http://{server.web_address}") for driver in (wide, narrow)]


def test_two_users_create_match_trade_play_and_replay(firefox_users):
    host, guest = firefox_users
    host.navigate("/#/new")
    host.choose("seats", "2")
    host.press("summary")
    for name in ("cycles", "manoeuvrePawns"):
        host.write(name, "1")
    host.check_screen()
    host.press("form .primary")
    guest.navigate(
        host.until(lambda: host.find("[name=invitation]").get_property("value"), "a link")
    )
    for user, faction, name in ((host, "coordination", "Milena"), (guest, "polisec", "Karel")):
        user.press(f"[name=faction][value={faction}]")
        user.check_screen()
        user.write("name", name + Keys.ENTER)
        user.wait_for_removal("form")
    host.press(".panel > .buttons .primary")

    host.write("talk", "Dobrý večer" + Keys.ENTER)
    guest.reads(".lines", "Dobrý večer")
    host.press(".cabal[data-seat=polisec] .cabal-row button")
    host.write("give pp", "1")
    host.check_screen()
    host.press("dialog .primary")
    guest.find(".offers")
    guest.check_screen()
    guest.press(".offers .primary")
    host.reads(".lines .traded", "1\u00a0PP")
    guest.navigate(guest.driver.current_url)

    def get_prompted_users():
        return [user for user in firefox_users if user.all(f"{ACTIVE_PROMPT}, {GAME_OVER_PANEL}")]

    played = set()
    while not (user := host.until(get_prompted_users, "a prompt")[0]).all(GAME_OVER_PANEL):
        played.add(user.move())
    assert {"first", "send", "resolve"} <= played
    for user in firefox_users:
        user.find(GAME_OVER_PANEL)
        user.check_screen()

    host.press(".afterwards a")
    host.choose("eyes", "polisec")
    host.reads(".screen h2", "Karel")
    host.find("[name=eyes]").send_keys(Keys.RIGHT)
    host.reads(".desk h2", "Step 2 of")
    host.check_screen()
    assert host.find("[name=eyes]").get_property("value") == "polisec"

    guest.press(".afterwards .primary")
    host.press(".notice a", ".afterwards .primary")
    host.find(ACTIVE_PROMPT)
    guest.find(".waiting")


def test_queue_pairs_two_users_and_quick_start_plays_bots(firefox_users):
    for user in firefox_users:
        user.navigate("/")
        user.choose("players", "2")
        user.check_screen()
        user.press(".door[href*=queue]")
        user.find(".seats, .table")
    for user in firefox_users:
        user.find(".table")
    first, second = firefox_users
    assert first.driver.current_url == second.driver.current_url

    first.navigate("/")
    first.find(".own li")
    first.check_screen()
    first.press(".door.primary")
    first.find(".cabal .icon-bot")
    assert first.move() in ("first", "send")
