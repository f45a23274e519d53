"""The page that `ledger audit --html` writes, in Chromium."""

import json
import shutil
import subprocess
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

SAMPLE = Path(__file__).parents[2] / "examples" / "billing.jsonl"
MARKUP = """</div></style><script>document.title='ran'</script><img src=x.png>"'&amp;"""

Show = Callable[[Path], Page]


class Transcript:
    """A Claude Code transcript, a minute a row."""

    def __init__(self, session: str = "one") -> None:
        self.session = session
        self.lines: list[str] = []

    def row(self, kind: str, message: dict[str, object], **fields: object) -> None:
        at = datetime(2026, 11, 4, tzinfo=UTC) + timedelta(minutes=len(self.lines))
        fields |= {"uuid": str(len(self.lines)), "sessionId": self.session, "cwd": "/shop", "timestamp": at.isoformat()}
        self.lines.append(json.dumps({"type": kind, "message": message, **fields}) + "\n")

    def turn(self, prompt: str, *paths: str, tokens: int = 1000) -> None:
        self.row("user", {"content": prompt})
        for path in paths:
            call = f"call-{len(self.lines)}"
            write = {"type": "tool_use", "id": call, "name": "Write", "input": {"file_path": f"/shop/{path}"}}
            self.row("assistant", {"content": [write]})
            self.row("user", {"content": [{"type": "tool_result", "tool_use_id": call}]})
        done = [{"type": "text", "text": "Done."}]
        self.row("assistant", {"content": done, "stop_reason": "end_turn", "usage": {"input_tokens": tokens}})

    def compaction(self, summary: str) -> None:
        self.row("user", {"content": summary}, isCompactSummary=True)

    def save(self, folder: Path) -> Path:
        path = folder / "session.jsonl"
        path.write_text("".join(self.lines))
        return path


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    chromium = shutil.which("chromium") or pytest.fail("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser: Browser, ledger_binary: Path, tmp_path: Path) -> Iterator[Show]:
    """Opens a transcript's page, which must then load nothing else."""
    file = tmp_path / "audit.html"
    page = browser.new_page(offline=True)
    loaded: list[str] = []
    page.on("requestfinished", lambda request: loaded.append(request.url))

    def open_page(transcript: Path) -> Page:
        audit: list[str | Path] = [ledger_binary, "audit", "--transcript", transcript, "--html", file]
        subprocess.run(audit, cwd=tmp_path, env={"HOME": str(tmp_path)}, check=True)
        page.goto(file.as_uri())
        return page

    yield open_page
    page.close()
    assert loaded == [file.as_uri()]


@pytest.fixture
def long_session(tmp_path: Path) -> Path:
    """Twenty compactions and 300 files; each summary names only the newest fifteen."""
    transcript = Transcript()
    transcript.turn("Never use floats for money.")
    for part in range(20):
        paths = [f"services/billing/src/{'deeply_' * 6}nested/part{part}/file{part}x{n}.rs" for n in range(15)]
        transcript.turn("Go on.", tokens=30_000)
        transcript.turn("Go on.", *paths, tokens=160_000)
        transcript.compaction("\n".join(["Files:", *paths]))
    return transcript.save(tmp_path)


def test_the_grid_shows_where_a_rule_fell_out(show: Show) -> None:
    row = show(SAMPLE).locator("li.row").first
    expect(row).to_contain_text("Never use floats for money")
    expect(row).to_be_in_viewport()
    titles = [mark.get_attribute("title") for mark in row.get_by_role("link").all()]
    assert titles == ["Compaction 1: kept", "Compaction 2: lost", "Compaction 3: lost"]


def test_a_mark_leads_to_its_evidence(show: Show) -> None:
    page = show(SAMPLE)
    page.get_by_role("link", name="Compaction 3: partial").click()
    expect(page.locator("mark:target")).to_have_text("A failed event is retried 3 times before it is parked")
    expect(page.locator("mark:target")).to_be_in_viewport()
    assert page.evaluate("[...document.links].filter(a => !document.getElementById(a.hash.slice(1))).length") == 0


def test_highlighting_leaves_the_summary_whole(show: Show, tmp_path: Path) -> None:
    summary = "Règles:\n  - Never rename src/a.rs or src/b.rs, 絶対に.\n  - src/c.rs is new."
    transcript = Transcript()
    transcript.turn("Never rename src/a.rs or src/b.rs.", "src/a.rs", "src/b.rs", "src/c.rs")
    transcript.compaction(summary)
    page = show(transcript.save(tmp_path))
    assert page.locator(".summary").text_content() == summary
    assert page.locator("mark").all_text_contents() == ["Never rename src/a.rs or src/b.rs, 絶対に.", "src/c.rs"]


def test_markup_in_a_conversation_stays_text(show: Show, tmp_path: Path) -> None:
    transcript = Transcript(session=MARKUP)
    transcript.turn(f"Never put `{MARKUP}` in a template.", "<img src=x.png>.rs")
    transcript.compaction(f"{MARKUP} ![image](x.png) [link](x.html)")
    page = show(transcript.save(tmp_path))
    expect(page.locator(".instructions .text")).to_contain_text(MARKUP)
    expect(page.locator(".files .text")).to_have_text("<img src=x.png>.rs")
    expect(page.locator(".summary")).to_contain_text(MARKUP)
    expect(page.locator("script, img, a:not([href^='#'])")).to_have_count(0)


def test_the_policy_would_stop_a_script_that_got_in(show: Show) -> None:
    page = show(SAMPLE)
    page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))")
    assert page.evaluate("window.ran") is None


def test_a_long_session_fits_the_screen(show: Show, long_session: Path) -> None:
    page = show(long_session)
    expect(page.locator("h1")).to_have_text("20 compactions lost 285 files")
    expect(page.locator(".files li.row:visible")).to_have_count(10)
    page.get_by_text("275 more lost and 15 more kept").click()
    page.locator(".compaction summary").last.click()
    expect(page.locator(".files li.row:visible")).to_have_count(300)
    for width in [320, 768, 1280]:
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        last_column = page.locator(".marks > :last-child").evaluate_all("all => all.map(e => e.getClientRects()[0].x)")
        assert max(last_column) - min(last_column) <= 1


def luminance(colour: str) -> float:
    """Of `rgb(r, g, b)`, as WCAG defines it."""
    channels = (int(value) / 255 for value in colour.removeprefix("rgb(").removesuffix(")").split(","))
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_stands_out_from_the_paper(show: Show, scheme: Literal["light", "dark"]) -> None:
    page = show(SAMPLE)
    page.emulate_media(color_scheme=scheme)
    paper = luminance(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert (paper > 0.5) == (scheme == "light")
    for colour in set(page.evaluate("[...document.body.querySelectorAll('*')].map(e => getComputedStyle(e).color)")):
        darker, lighter = sorted([paper, luminance(colour)])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, colour


def test_verdicts_differ_without_colour(show: Show) -> None:
    page = show(SAMPLE)
    page.add_style_tag(content=":root { --kept: black; --partial: black; --lost: black; --faint: black }")
    mark = page.locator(".legend .mark").first
    shapes = set()
    for verdict in ["kept", "partial", "lost", "unknown", "lost restored", "partial restored"]:
        mark.evaluate("(mark, verdict) => mark.className = `mark ${verdict}`", verdict)
        shapes.add(mark.screenshot())
    assert len(shapes) == 6
