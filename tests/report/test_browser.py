"""The report page as a reader uses it, in Chromium."""

import csv
import json
import re
from functools import partial

import pytest
from browsing import (
    A4,
    PHONE,
    broken_numbers,
    chromium,
    each,
    entry,
    needs_chromium,
    settle,
    visiting,
)

pytestmark = needs_chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, quick_run):
    with visiting(browser) as open_page:
        yield partial(open_page, quick_run / "results/quick/report.html")


def top(locator):
    return locator.bounding_box()["y"]


def back(page):
    page.go_back()
    settle(page)


def listed(page):
    return [id.removeprefix("claim-") for id in each(page, "article:not([hidden])", "e => e.id")]


def test_the_first_screen_names_what_is_proved_and_what_is_wrong(visit):
    page = visit()
    near = "e => e.getBoundingClientRect().top < innerHeight - 20 ? e.textContent : ''"
    text = " ".join(each(page, "#findings :is(li, p), #key dd", near))
    for part in ("Theorem 4.1", "proved", "No repair is known", "4000 for 1000", "PDF"):
        assert part in text
    assert "a test that could have failed" in text


def test_claims_can_be_narrowed_sorted_and_found(visit, quick_run):
    with (quick_run / "results/quick/audit.csv").open() as file:
        rows = list(csv.DictReader(file))
    page = visit()
    everything = listed(page)
    page.select_option("[name=impact]", "substantive")
    assert set(listed(page)) == {row["claim"] for row in rows if row["impact"] == "substantive"}
    page.select_option("[name=topic]", "SGD")
    assert listed(page) == ["proof-4.1-uniform"]
    assert page.inner_text("#count").startswith(f"Showing 1 of {len(rows)} claims")

    # A link leads to its claim even if the filter hides it.
    page.click(".box[href='#claim-theorem-e.3']")
    assert listed(page) == everything
    assert 0 < entry(page, "theorem-e.3").bounding_box()["y"] < 100
    assert entry(page, "theorem-e.3").get_by_text("Assumptions").is_visible()

    page.fill("[name=words]", "FREEDMAN variant")
    assert listed(page) == ["lemma-2.1"]
    page.fill("[name=words]", "")
    page.select_option("[name=order]", "worst")
    assert listed(page)[0] == "proof-d.2-last"
    page.select_option("[name=order]", "")
    assert listed(page) == everything

    page.fill("#find-box", "lemma 4.4")
    assert each(page, ".found", "e => e.hash") == ["#claim-lemma-4.4"]


def test_a_phone_hides_nothing_without_a_cue(visit):
    page = visit(viewport=PHONE, color_scheme="dark")
    # What is folded away is not measured until it opens, since that would stall the page.
    assert not each(page, "details:not([open]) .cue.applies", "e => e.textContent")
    each(page, "details", "e => e.open = true")
    settle(page)
    assert not broken_numbers(page)
    ids = each(page, "[id]", "e => '#' + e.id")
    assert len(ids) == len(set(ids))
    assert set(each(page, "a[href^='#']", "e => e.getAttribute('href')")) <= set(ids)
    assert min(each(page, "img", "e => e.naturalWidth")) > 0
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    uncued = """e => e.scrollWidth > e.clientWidth + 2
        && !(e.previousElementSibling.matches('.cue') && e.previousElementSibling.offsetHeight)
        ? e.textContent : ''"""
    assert not any(each(page, ".scroll", uncued))
    assert max(each(page, ".box", "e => e.scrollHeight - e.clientHeight")) <= 0
    # Laid out as mathematics, a numerator sits above its denominator.
    edge = "e.children[{}].getBoundingClientRect().top"
    assert set(each(page, "mfrac", f"e => {edge.format(0)} < {edge.format(1)}")) == {True}
    ground, ink = (
        page.evaluate(f"getComputedStyle(document.body).{name}.match(/\\d+/g).map(Number)")
        for name in ("backgroundColor", "color")
    )
    assert max(ground) < 50 and min(ink) > 200


def test_without_scripts_it_can_be_read_enlarged_and_printed(visit):
    page = visit("#claim-theorem-4.1-last", viewport=A4, java_script_enabled=False)
    assert not page.locator("#filter").is_visible()
    image = page.locator("[id='figure-theorem-4.1-last'] img")
    width = image.bounding_box()["width"]
    image.click()
    assert image.bounding_box()["width"] > 1.3 * width

    witness = "e => e.checkVisibility()"
    assert not any(each(page, ".evidence li", witness))
    page.emulate_media(media="print")
    assert all(each(page, ".evidence li, #errata dd", witness))
    right = "e => e.getBoundingClientRect().right"
    assert max(each(page, "table, math, img, svg", right)) <= A4["width"] + 1


@pytest.mark.parametrize("source", ["#findings", "#verdicts", "#graph"])
def test_back_returns_to_the_place_that_was_left(visit, source):
    page = visit()
    link = page.locator(f"{source} a[href='#claim-theorem-4.1-last']").first
    link.scroll_into_view_if_needed()
    left, theorem = top(link), entry(page, "theorem-4.1-last")
    link.click()
    assert 0 < top(theorem) < 100
    back(page)
    assert top(link) == pytest.approx(left, abs=2)
    assert link.evaluate("e => e === document.activeElement")
    page.go_forward()
    settle(page)
    assert 0 < top(theorem) < 100 and theorem.get_by_text("Assumptions").is_visible()


def test_the_filter_is_in_the_address(visit):
    page = visit()
    page.select_option("[name=impact]", "substantive")
    page.fill("[name=words]", "of ")
    shown, address = listed(page), page.url
    assert 0 < len(shown) < 5
    sent = visit("#" + address.partition("#")[2])
    page.reload()
    assert listed(sent) == listed(page) == shown and 0 < top(sent.locator("#claims")) < 100

    # A link that leads out of the filter lifts it, and Back sets it again.
    entry(page, "proof-4.1-uniform").locator("summary").first.click()
    link = entry(page, "proof-4.1-uniform").locator("a[href='#claim-lemma-4.4']").last
    link.scroll_into_view_if_needed()
    left = top(link)
    link.click()
    assert len(listed(page)) > 70 and 0 < top(entry(page, "lemma-4.4")) < 100
    back(page)
    assert (listed(page), page.url) == (shown, address)
    assert top(link) == pytest.approx(left, abs=2)


def test_a_filtered_print_names_the_paper_and_the_filter(visit):
    page = visit("#claims?impact=substantive&topic=SGD", viewport=A4)
    page.emulate_media(media="print")
    printed = page.inner_text("main")
    for part in ("“A General Framework for Analyzing", "Algorithm: SGD. Impact: substantive."):
        assert part in printed
    assert "the strong convexity of" in printed and "principal angles" not in printed


@pytest.mark.parametrize("leave", ["Escape", "Back", "click"])
def test_an_enlarged_figure_holds_the_keyboard_until_it_is_left(visit, leave):
    page = visit("#claim-theorem-4.1-last")
    figure = page.locator("[id='figure-theorem-4.1-last']")
    figure.locator("img").scroll_into_view_if_needed()
    left = figure.locator("img").bounding_box()
    figure.locator("img").click()
    for key in ("Tab", "Tab", "Shift+Tab", "PageDown"):
        page.keyboard.press(key)
        assert page.evaluate("document.activeElement.role") == "dialog"
    ways = {"Back": page.go_back, "click": figure.locator("img").click}
    ways.get(leave, partial(page.keyboard.press, leave))()
    page.wait_for_selector("[role=dialog]", state="detached")
    settle(page)
    assert figure.locator("img").bounding_box() == pytest.approx(left, abs=2)
    assert figure.evaluate("e => e.contains(document.activeElement)")


def test_a_box_is_found_and_shows_its_focus(visit):
    page = visit("#graph")
    page.fill("#find-box", "kpca-lemma-4")
    (box,) = page.locator(".found").all()
    assert 100 < top(box) < 700 and 0 < top(page.locator("#find-box")) < 100
    plain = box.screenshot()
    page.press("#find-box", "Enter")
    settle(page)
    assert box.evaluate("e => e === document.activeElement") and box.screenshot() != plain
    page.fill("#find-box", "no such box")
    assert page.inner_text("#matches") == "None found"


def test_a_claim_has_one_headline_everywhere(visit, quick_run):
    def letters(text):
        spelled = text.replace("δ", "delta").replace("≤", "<=").replace("≥", ">=")
        return "".join(spelled.split())

    page, terminal = visit(), (quick_run / "stdout.txt").read_text()
    files = (quick_run / "results/quick/claims").glob("*.json")
    results = {file.stem: json.loads(file.read_text()) for file in files}
    assert results["theorem-4.1-last"]["headline"] == "proved for delta <= 0.99; fails above"
    told = """e => [(e.closest('article')?.id ?? (e.closest('.box') ??
        e.closest('tr').querySelector('a')).hash).replace(/#?claim-/, ''), e.textContent]"""
    shown = each(page, ":is(summary, .box, #verdicts) .headline", told)
    assert len(shown) > 1.5 * len(results)
    for claim, headline in shown:
        assert letters(headline) == letters(results[claim]["headline"])
    for claim, result in results.items():
        if result["kind"] == "theorem":
            assert re.search(f"{claim} +{re.escape(result['headline'])}", terminal)
        if result["kind"] == "certificate":
            assert "as printed" not in entry(page, claim).text_content().lower()
    for word in ("refuted", "proved"):
        page.select_option("[name=verdict]", word)
        badges = each(page, "article:not([hidden]) summary .verdict", "e => e.classList[1]")
        assert set(badges) == {word}


def test_symbols_are_defined_once_and_profiles_and_witnesses_are_typeset(visit):
    page = visit("#claim-lemma-4.4")
    entry(page, "lemma-4.4").get_by_text("setting and symbols").click()
    setting = page.locator("#settings .entry[data-topic=SGD]")
    assert 0 < top(setting) < 100
    defined = "".join(setting.locator("dt").all_text_contents())
    assert all(symbol in defined for symbol in ("Λ", "Δ", "A0", "T1", "Xt", "λ", "G"))
    assert page.inner_html("main").count("the strong convexity of") == 1
    without_mathematics = """e => {
        const copy = e.cloneNode(true);
        copy.querySelectorAll('math').forEach(part => part.remove());
        return copy.textContent; }"""
    texts = each(
        page, "[id^=claim-profile] .reading > p, .refutation dd, li.ok", without_mathematics
    )
    assert not [t for t in texts if re.search(r"[_^*]|<=", t) and "tailaudit" not in t]
