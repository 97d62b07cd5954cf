"""Opens the built book in Chromium. `make test-browser` builds it first."""

from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.book.pages import CHAPTERS, LAPTOP, PAGES, PHONE
from tests.web.server import SITE
from tools import ROOT, address

pytestmark = pytest.mark.browser

each_screen = pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])

# Whatever sticks out of the window without a box of its own to scroll in.
OVERFLOWING = """() => {
  const scrolls = e => e.tagName !== "ARTICLE" && (
    ["auto", "scroll"].includes(getComputedStyle(e).overflowX) || scrolls(e.parentElement));
  return [...document.querySelectorAll("article.bd-article *:not(svg *, .katex-mathml *)")]
    .filter(e => e.checkVisibility() && e.getBoundingClientRect().right > innerWidth + 1)
    .filter(e => !scrolls(e.parentElement))
    .map(e => e.outerHTML.slice(0, 100));
}"""

# Numbers, with their exponent or unit, that lie on more than one line.
BROKEN_NUMBERS = r"""() => {
  const number = /(?<!\w)\d[\d,.]*\d?(e[-+]?\d+| × \d+| (ms|µs|[KMG]i?B|TFLOP\/s|GB\/s)\b|[×%])?/g;
  const walker = document.createTreeWalker(document.querySelector("article"), NodeFilter.SHOW_TEXT);
  const broken = [], range = new Range();
  for (let text; text = walker.nextNode();) {
    if (text.parentElement.closest("svg, script, style, .math, code")) continue;
    for (const {0: found, index} of text.data.matchAll(number)) {
      range.setStart(text, index);
      range.setEnd(text, index + found.length);
      const tops = [...range.getClientRects()].map(box => box.top);
      if (Math.max(...tops) - Math.min(...tops) > 5) broken.push(found);
    }
  }
  return broken;
}"""

# Formulas with an end that no scrolling brings into view.
CUT_FORMULAS = """() => [...document.querySelectorAll("div.math")].filter(box => {
  const pieces = [...box.querySelectorAll(".katex-html > .base")];
  const frame = box.getBoundingClientRect();
  const isScrollable = getComputedStyle(box).overflowX === "auto";
  const left = pieces[0].getBoundingClientRect().left;
  if (isScrollable) box.scrollLeft = box.scrollWidth;
  return left < frame.left - 1 || pieces.at(-1).getBoundingClientRect().right > frame.right + 1;
}).map(box => box.textContent)"""

# Code in which `<=` would be drawn as one sign. It is found and read in one step, because a listing
# that an editor has just replaced has no style at all.
WITH_LIGATURES = """() => [...document.querySelectorAll("article :is(pre, code)")]
  .filter(e => getComputedStyle(e).fontVariantLigatures !== "none")
  .map(e => e.outerHTML.slice(0, 100))"""


@each_screen
@pytest.mark.parametrize("name", PAGES)
def test_a_page_displays_whole(visit, name, screen):
    page = visit(f"{name}.html", screen)
    page.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= screen["width"]
    assert page.evaluate(OVERFLOWING) == []
    assert page.evaluate(BROKEN_NUMBERS) == []
    assert page.evaluate(CUT_FORMULAS) == []
    assert page.evaluate(WITH_LIGATURES) == []
    images = page.locator("article img")
    assert images.evaluate_all("all => all.filter(i => !i.naturalWidth || !i.alt).length") == 0
    expect(page.locator(".math:not(:has(.katex)), .katex-error")).to_have_count(0)


def test_a_wide_formula_scrolls_from_end_to_end(visit):
    page = visit("notebooks/07_tensor_cores.html", {**PHONE, "width": 200})
    assert page.evaluate(CUT_FORMULAS) == []
    formulas = page.locator("div.math")
    assert formulas.evaluate_all("all => all.some(box => box.scrollLeft > 0)")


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


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_has_live_buttons(visit, name):
    page = visit(f"{name}.html")
    expect(page.locator("a[href*='colab.research']")).to_have_count(1 if address.current() else 0)
    with page.expect_download() as download:
        page.get_by_text("Download this notebook").click()
    assert download.value.path().read_bytes() == (ROOT / f"{name}.ipynb").read_bytes()


@each_screen
def test_the_interactive_picture_responds(visit, screen):
    page = visit("notebooks/00_first_kernel.html", screen)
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


def test_the_contents_drawer_closes_on_the_section_that_was_tapped(visit):
    page = visit("notebooks/04_tiled_matmul.html", PHONE)
    for title in ("Summary", "Tiles"):
        page.locator(".secondary-toggle:visible").click()
        page.locator("dialog[open]").get_by_role("link", name=title, exact=True).click()
        expect(page.locator("dialog[open]")).to_have_count(0)
        expect(page.locator(f"#{title.lower()} > h2")).to_be_in_viewport()


@each_screen
def test_chapter_4s_button_and_the_line_that_it_runs_to_are_seen_together(visit, screen):
    page = visit("notebooks/04_tiled_matmul.html", screen)
    picture = page.locator(".cell .kp-accesses:has(.kp-next)").first
    picture.locator(".kp-thread").nth(5).click()
    for _ in range(4):
        picture.locator(".kp-next").click()
        picture.locator(".kp-controls").evaluate("controls => controls.scrollIntoView()")
        seen = [".kp-next", ".kp-stop"] + [".kp-panels"] * (screen is LAPTOP)
        for part in seen:
            expect(picture.locator(part)).to_be_in_viewport(ratio=0.95)


def test_chapter_4s_picture_shows_the_source_that_was_listed():
    soup = BeautifulSoup((SITE / "notebooks/04_tiled_matmul.html").read_bytes(), "html.parser")
    picture = soup.select_one(".cell .kp-accesses:has(.kp-next)")
    listed = picture.find_previous("pre", class_="course-code").text
    lines = [code.text.partition("  # in ")[0] for code in picture.select(".kp-source code")]
    assert len(lines) > 10 and [line for line in lines if line not in listed] == []


def test_the_books_own_fonts_load(visit):
    page = visit("notebooks/00_first_kernel.html")
    loaded = "[...document.fonts].filter(f => f.status === 'loaded').map(f => f.family)"
    assert {"Course serif", "Course sans", "Course mono"} <= set(page.evaluate(loaded))


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_front_page_leads_with_the_kernel_and_its_race(visit, theme):
    page = visit("book/index.html", theme=theme)
    expect(page.get_by_text("out[t] = tile[7 - t]").first).to_be_in_viewport()
    expect(page.locator(".kp-race .kp-pair .kp-error").first).to_be_in_viewport()
