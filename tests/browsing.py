"""Pages in Chromium."""

import shutil
from contextlib import contextmanager

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 320, "height": 640}
A4 = {"width": 688, "height": 1000}  # inside the margins
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on the PATH")


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


@contextmanager
def visiting(browser):
    """Open pages, and see afterwards that they fetched nothing and complained of nothing."""
    requests, complaints, pages, addresses = [], [], [], set()

    def open_page(file, fragment="", viewport=DESKTOP, **options):
        pages.append(page := browser.new_page(viewport=viewport, **options))
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        addresses.add(file.as_uri())
        page.goto(file.as_uri() + fragment)
        settle(page, options.get("java_script_enabled", True))
        return page

    yield open_page
    for page in pages:
        page.close()
    assert {url.partition("#")[0] for url in requests if not url.startswith("data:")} == addresses
    assert not complaints


def settle(page, has_scripts=True):
    """Wait for the layout."""
    for _ in range(2 * has_scripts):
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")


def each(page, selector, function):
    return page.eval_on_selector_all(selector, f"all => all.map({function})")


def entry(page, claim):
    return page.locator(f"[id='claim-{claim}']")


def broken_numbers(page):
    """Those that are seen on more than one line."""
    return page.evaluate(
        r"""() => {
          const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), found = [];
          for (let node; (node = walker.nextNode()); ) {
            if (node.parentElement.closest("script, code")) continue;
            for (const match of node.data.matchAll(/(?<![\w-])-?\d[\d.,]*(e[-+]\d+)?(?<=\d)/g)) {
              const range = new Range();
              range.setStart(node, match.index);
              range.setEnd(node, match.index + match[0].length);
              const tops = [...range.getClientRects()].filter(r => r.width).map(r => r.top);
              if (Math.max(...tops) - Math.min(...tops) > 5) found.push(match[0]);
            }
          }
          return found;
        }"""
    )
