"""The real command, driven with a mouse and keys in Chromium."""

import shutil
import socket
import subprocess
import sys

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from ccs import load_corpus

# The last mention is in the wrong chain.
CORPUS = """# hotel
usr: [我|U]想找酒店，帮[我|U]看看。 ||| I am looking for a hotel, please check for me.
sys: [蓝湖酒店|1]不错，[它|1]很安静。 ||| The Blue Lake Hotel is good. It is very quiet.
usr: [这家酒店|U]贵吗？ ||| Is this hotel expensive?

# <b>astral</b>
usr: 😀𠮷野家好吃吗，贵吗<img src=x>${1} ||| Is he good?
"""
CHARACTER_BOX = """(root, unit) => {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode().length <= unit) unit -= walker.currentNode.length;
  const range = document.createRange();
  range.setStart(walker.currentNode, unit);
  range.setEnd(walker.currentNode, unit + (walker.currentNode.data.codePointAt(unit) > 0xffff ? 2 : 1));
  return range.getBoundingClientRect().toJSON();
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("review")
    (path / "corpus.txt").write_text(CORPUS, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        try:
            yield playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error as error:
            pytest.skip(f"needs Chromium: {error.message.splitlines()[0]}")


@pytest.fixture(scope="module")
def address(browser, folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "ccs", "review", "corpus.txt", "--reviewer", "a", "--port", str(port)]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


@pytest.fixture
def page(browser, address):
    assert address.startswith("http://127.0.0.1:")
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.route(
        lambda url: not url.startswith(address), lambda route: (problems.append(route.request.url), route.abort())
    )
    expect.set_options(timeout=30_000)
    page.goto(address)
    page.wait_for_selector(".turn")
    yield page
    page.close()
    assert not problems


def saved(folder):
    return load_corpus(folder / "reviews" / "corpus.a.jsonl")


def point(text, before):
    """Just inside the character that follows the text `before`."""
    box = text.evaluate(CHARACTER_BOX, len(before.encode("utf-16-le")) // 2)
    return box["left"] + 2, box["top"] + box["height"] / 2


def test_correcting_a_chain_raises_the_score(page, folder, scorer):
    def score():
        hotel = saved(folder)[0]
        return scorer.score([hotel], [hotel.references]).scores()["ccs"]

    before = score()
    page.get_by_label("Dialogue", exact=True).select_option("0")
    page.get_by_label("这家酒店, chain U").click()
    page.locator(".panel").get_by_role("button", name="蓝湖酒店").click()
    expect(page.get_by_label("这家酒店, chain 1")).to_be_visible()
    assert score() > before
    page.keyboard.press("Control+z")
    expect(page.get_by_label("这家酒店, chain U")).to_be_visible()
    assert score() == before


def test_selections_count_characters_and_text_stays_text(page, folder):
    page.get_by_label("Dialogue", exact=True).select_option("1")
    text = page.locator("[data-side=source]").first
    expect(text).to_have_text("😀𠮷野家好吃吗，贵吗<img src=x>${1}")
    page.mouse.move(*point(text, "😀"))
    page.mouse.down()
    page.mouse.move(*point(text, "😀𠮷野家"), steps=3)
    page.mouse.up()
    page.keyboard.press("n")
    page.get_by_label("𠮷野家, chain 1").click()
    page.get_by_label("Your own kind").fill("<i>tone</i>")
    page.keyboard.press("Enter")
    expect(page.locator(".mention.wrong")).to_be_visible()
    page.mouse.click(*point(text, "😀𠮷野家好吃吗，"))
    page.get_by_role("button", name="它", exact=True).click()
    page.keyboard.press("1")
    expect(page.get_by_label("它, chain 1")).to_be_visible()
    page.get_by_role("button", name="Done, next").click()
    expect(page.locator(".progress")).to_contain_text("1 of 2 done")
    assert [(item.chain, item.span, item.text, item.error) for item in saved(folder)[1].mentions] == [
        ("1", (1, 4), "𠮷野家", "<i>tone</i>"),
        ("1", (8, 8), "它", None),
    ]
    assert page.locator(".review :is(img, i)").count() == 0
