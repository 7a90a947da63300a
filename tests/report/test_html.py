"""The page, in a real browser."""

import shutil

import pytest
from msgspec.structs import replace
from playwright.sync_api import sync_playwright

from moot.report import html
from tests.support.results import FINDINGS, GEMINI, hostile, review, samples, view

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=[*QUIET, "--no-first-run", "--disable-sync"]
        )


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report as a file. The test fails if the page asks for anything, or the browser complains."""
    page, events, file = browser.new_page(offline=True), [], tmp_path / "report.html"
    page.on("request", lambda request: request.url == file.as_uri() or events.append(request.url))
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(event))

    def open_report(result, width=1280, scheme="light"):
        file.write_text(html.render(result), encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        page.goto(file.as_uri())
        return page

    yield open_report
    page.close()
    assert events == []


def test_markup_stays_text_and_fits_a_phone(show):
    for result in samples().values():
        page = show(
            hostile(result, ' "><img src=x onerror=alert(1)><script>alert(1)</script> arr[i] ' + "w" * 90),
            360,
        )
        assert page.locator("script, img, [onerror], a:not([href^='#'])").count() == 0
        assert "<script>alert(1)</script> arr[i]" in page.inner_text(".headline")
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_grid_shows_changes_of_vote_challenges_and_concessions(show):
    given_up = replace(FINDINGS[3], views=(*FINDINGS[3].views, view(GEMINI, "refuted", "I was wrong.", 2)))
    page = show(review(findings=(FINDINGS[0], given_up)))
    assert "worker.py retries blindly" in page.locator("td.changed").inner_text()
    moves = ["raised F1", "refuted F4", "upheld F1", "raised F4", "unproven F1", "conceded F4"]
    assert page.locator(".moves a").all_inner_texts() == moves
    assert not page.get_by_text("I was wrong.").is_visible()
    page.get_by_text("conceded F4").click()
    page.get_by_text("I was wrong.").wait_for()


def test_a_finding_stands_beside_its_code_and_evidence(show):
    quoted = show(review()).locator("#finding-F1 .quoted code").all_inner_texts()
    assert quoted == ["    if amount > paid:", "    refund(job.order, job.amount)"]


def test_a_debate_shows_every_paper(show):
    page = show(samples()["debate"])
    assert page.locator(".rounds .chip").all_inner_texts() == ["position paper", "critique", "rebuttal"] * 3


def test_light_and_dark(show):
    def brightness(scheme):
        colour = show(review(), scheme=scheme).evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0])

    assert brightness("dark") < 50 < 200 < brightness("light")


def test_the_policy_would_stop_a_script_that_got_in(browser):
    page = browser.new_page(offline=True)
    page.set_content(html.render(review()).replace("<main>", "<script>document.title = 'ran'</script><main>"))
    assert page.title() == "moot · CHANGES REQUESTED · staged changes"
    page.close()
