"""The report page as a reader uses it, in Chromium."""

import csv
import shutil

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
A4 = {"width": 688, "height": 1000}  # inside the margins
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on the PATH")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


@pytest.fixture
def visit(browser, quick_run):
    """Open the page, and see afterwards that it fetched nothing and complained of nothing."""
    address = (quick_run / "results/quick/report.html").as_uri()
    requests, complaints, pages = [], [], []

    def open_page(fragment="", viewport=DESKTOP, **options):
        pages.append(page := browser.new_page(viewport=viewport, **options))
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.goto(address + fragment)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert {url.partition("#")[0] for url in requests if not url.startswith("data:")} == {address}
    assert not complaints


def each(page, selector, function):
    return page.eval_on_selector_all(selector, f"all => all.map({function})")


def entry(page, claim):
    return page.locator(f"[id='claim-{claim}']")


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
    assert page.inner_text("#count") == f"Showing 1 of {len(rows)} claims."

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
    each(page, "details", "e => e.open = true")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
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
    top = "e.children[{}].getBoundingClientRect().top"
    assert set(each(page, "mfrac", f"e => {top.format(0)} < {top.format(1)}")) == {True}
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
