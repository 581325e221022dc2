"""The committed reports, and a wide one, in headless Chromium."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import mvreport as mv

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
BUILT = sorted(Path(__file__).parents[2].glob("reports/built/*.html"))
A4_TEXT_WIDTH, LETTER_TEXT_HEIGHT = 657, 912  # pixels, inside the stylesheet's margins

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


@pytest.fixture(scope="module", params=[*BUILT, None], ids=lambda path: path.stem if path else "wide")
def report(request, tmp_path_factory):
    if request.param:
        return request.param
    random = np.random.default_rng(1)
    names = [f"an_unbroken_and_rather_long_name_for_measurement_{at}" for at in range(12)]
    frame = pd.DataFrame(random.normal(size=(300, 12)), columns=names).assign(y=random.integers(0, 2, 300))
    path = tmp_path_factory.mktemp("wide") / "wide.html"
    results = mv.logit("y ~ .", frame), mv.pca(frame), mv.correlation(frame), mv.describe(frame, by="y")
    mv.report(*results, frame).save(path)
    return path


@pytest.fixture
def page(browser):
    with browser.new_context(offline=True) as context:
        yield context.new_page()


def test_it_stands_alone_and_fits_a_phone(page, report):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 380, "height": 800})
    page.goto(report.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert page.locator("script").count() == 0
    assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.alt.length > 15)")
    broken = "all => all.map(a => decodeURI(a.hash.slice(1))).filter(id => !document.getElementById(id))"
    assert page.eval_on_selector_all("a[href^='#']", broken) == []


def test_nothing_is_clipped_or_split_in_print(page, report):
    page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 900})
    page.emulate_media(media="print")
    page.goto(report.as_uri())
    boxes = """all => all.map(each => [
        each.id, each.scrollWidth - each.clientWidth, each.offsetHeight, getComputedStyle(each).breakInside
    ])"""
    for name, overflow, height, breaking in page.eval_on_selector_all("figure", boxes):
        assert overflow <= 1, name
        assert breaking == "avoid" if height <= LETTER_TEXT_HEIGHT else name.startswith("table"), name
