"""Opens the built book in Chromium. `make test-browser` builds it first."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

from tests import chromium
from tools import ROOT, address

pytestmark = pytest.mark.browser

SITE = ROOT / "_build" / "html"
CONTENTS = yaml.safe_load((ROOT / "_toc.yml").read_text())
PAGES = [CONTENTS["root"], *(c["file"] for part in CONTENTS["parts"] for c in part["chapters"])]
CHAPTERS = [name for name in PAGES if name.startswith("notebooks/")]
DESKTOP, PHONE = 1366, 375

# Whatever sticks out of the window without a box of its own to scroll in.
OVERFLOWING = """() => {
  const scrolls = e => e.tagName !== "ARTICLE" && (
    ["auto", "scroll"].includes(getComputedStyle(e).overflowX) || scrolls(e.parentElement));
  return [...document.querySelectorAll("article.bd-article *:not(svg *, .katex-mathml *)")]
    .filter(e => e.checkVisibility() && e.getBoundingClientRect().right > innerWidth + 1)
    .filter(e => !scrolls(e.parentElement))
    .map(e => e.outerHTML.slice(0, 100));
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def origin():
    assert SITE.is_dir(), "run `make book` first"
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=SITE)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield chromium.launch(playwright)


@pytest.fixture
def visit(browser, origin):
    """Opens a page, and fails the test for any foreign request, failed request or script error."""
    problems = []
    context = browser.new_context()

    def refuse(route):
        problems.append(f"fetched {route.request.url}")
        route.abort()

    def visit(path, width=DESKTOP):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("response", lambda reply: reply.status < 400 or problems.append(reply.url))
        page.on("pageerror", lambda error: problems.append(error.message))
        page.goto(f"{origin}/{path}")
        return page

    context.route(lambda url: not url.startswith(f"{origin}/"), refuse)
    yield visit
    context.close()
    # The theme declares this constant twice, harmlessly.
    assert [problem for problem in problems if "THEBE_JS_URL" not in problem] == []


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
@pytest.mark.parametrize("name", PAGES)
def test_a_page_displays_whole(visit, name, width):
    page = visit(f"{name}.html", width)
    page.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(OVERFLOWING) == []
    images = page.locator("article img")
    assert images.evaluate_all("all => all.filter(i => !i.naturalWidth || !i.alt).length") == 0
    expect(page.locator(".math:not(:has(.katex)), .katex-error")).to_have_count(0)


def test_mathematics_is_set_in_its_own_font(visit):
    page = visit("notebooks/04_tiled_matmul.html")
    expect(page.locator(".katex").first).to_be_visible()
    loaded = "[...document.fonts].some(f => f.family.includes('KaTeX') && f.status === 'loaded')"
    page.wait_for_function(loaded)


def test_no_internal_link_is_broken():
    soups = {file: BeautifulSoup(file.read_bytes(), "html.parser") for file in SITE.rglob("*.html")}
    ids = {file: {tag["id"] for tag in soup.select("[id]")} for file, soup in soups.items()}
    broken = []
    for file in (SITE / f"{name}.html" for name in PAGES):
        for link in soups[file].select("a[href]"):
            url = urlsplit(link["href"])
            if not url.scheme:
                target = (file.parent / unquote(url.path)).resolve() if url.path else file
                if not target.is_file() or url.fragment and url.fragment not in ids[target]:
                    broken.append(f"{file.name}: {link['href']}")
    assert broken == []


def test_search_finds_bank_conflict(visit):
    page = visit("search.html?q=bank+conflict")
    expect(page.locator("ul.search a[href*='06_register_tiling']").first).to_be_visible()


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_has_live_buttons_and_solutions_that_unfold(visit, name):
    page = visit(f"{name}.html")
    expect(page.locator("a[href*='colab.research']")).to_have_count(1 if address.current() else 0)
    with page.expect_download() as download:
        page.get_by_text("Download this notebook").click()
    assert download.value.path().read_bytes() == (ROOT / f"{name}.ipynb").read_bytes()

    solution = page.locator(".tag_hide-cell").first
    expect(solution.locator(".cell_input")).to_be_hidden()
    solution.locator("summary").first.click()
    expect(solution.locator(".cell_input")).to_be_visible()


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_the_interactive_picture_responds(visit, width):
    page = visit("notebooks/00_first_kernel.html", width)
    picture = page.locator(".kp-accesses.kp-live:has(.kp-next)").first
    status = picture.locator(".kp-status")
    for control in (picture.locator(".kp-thread").nth(2), picture.locator(".kp-next")):
        before = status.inner_text()
        control.click()
        expect(status).not_to_have_text(before)
    expect(picture.locator(".kp-cell.kp-read, .kp-cell.kp-write").first).to_be_visible()


def test_the_phone_menu_opens(visit):
    page = visit("book/index.html", PHONE)
    page.locator(".primary-toggle:visible").first.click()
    expect(page.locator("a:visible[href='setup.html'].internal").first).to_be_in_viewport()
