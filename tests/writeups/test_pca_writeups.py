"""The write-ups about PCA hold on the data that ship, and give the published values on the originals."""

import pytest
from pages import Page


@pytest.fixture
def built(command, folder, root):
    def build(name, *options):
        run = command("build", root / "reports" / f"{name}.md", "-o", "out", *options)
        assert (run.status, run.err) == (0, "")
        return " ".join(Page((folder / "out" / f"{name}.html").read_text("utf-8")).text.split())

    return build


@pytest.mark.parametrize("name", ["car-ratings", "bike-sharing"])
def test_a_stand_in_is_called_simulated(built, name):
    assert "are simulated" in built(name)


def test_state_crime_shows_the_outlier_active_and_supplementary(built):
    text = built("state-crime")
    assert "District of Columbia, supplies 35.5% of the variance" in text
    assert "with District of Columbia supplementary" in text


def test_published_car_ratings(built, originals):
    text = built("car-ratings", "--data", originals / "car_ratings.csv")
    published = ["0.5053", "0.9035", "−0.7234", "−0.9617", "−0.8695", "4.3426", "1.0767", "90.3%"]
    published += ["68.7% of Safe and 27.7% of Luxurious", "comes at component 3"]
    published += ["sets Sporty, Exciting and Luxurious against For Family and Practical"]
    assert [each for each in published if each not in text] == []
    assert "simulated" not in text


def test_published_bike_sharing(built, originals):
    text = built("bike-sharing", "--data", originals / "london_bikes.csv")
    routes = text.partition("by three routes")[2].partition("Without standardising")[0]
    assert [routes.count(share) for share in ("0.58250", "0.26237", "0.15279", "0.00234")] == [3] * 4
    assert "17,414 hours" in text
    assert "simulated" not in text
