"""Write the three simulated tables. Run `python data/simulate.py`."""

from pathlib import Path

import numpy as np
import pandas as pd

SEED = 15  # one whose small samples resemble the published tables: two components, two clear effects
MAKES = ("Aldune", "Brevik", "Calyx", "Dorrin", "Elmora", "Fennick", "Galvane", "Hollis", "Istral", "Juvara")


def car_ratings(random: np.random.Generator) -> pd.DataFrame:
    """Ratings from 1 to 5 that follow two hidden traits: sporting against homely, and solid build."""
    sporting = random.permutation(np.linspace(-1.5, 1.5, len(MAKES)))
    solid = random.standard_normal(len(MAKES))
    weights = {
        "Luxurious": (0.95, 0.7),
        "Safe": (-0.4, 0.9),
        "Sporty": (1.35, -0.1),
        "For Family": (-1.25, 0.1),
        "Practical": (-1.2, -0.3),
        "Exciting": (1.15, -0.3),
    }
    ratings = {
        name: np.clip(3.1 + first * sporting + second * solid + random.normal(0, 0.35, len(MAKES)), 1, 5)
        for name, (first, second) in weights.items()
    }
    return pd.DataFrame({"Manufacturer": MAKES, **pd.DataFrame(ratings).round().astype(int)})


def car_sales(random: np.random.Generator, cars: int = 100) -> pd.DataFrame:
    """Cheaper cars, and those with a title, sell more often."""
    age = np.ceil(random.gamma(1.6, 12, cars)).astype(int)
    odometer = random.gamma(0.9, 45 + age)
    price = 500 * np.ceil(random.lognormal(2.2 - 0.004 * odometer, 0.9))
    titled = random.random(cars) < 0.77
    log_odds = 0.4 - 0.17 * price / 1000 + 1.55 * titled
    return pd.DataFrame(
        {
            "Car ID": np.arange(1, cars + 1),
            "Price": price.astype(int),
            "Odometer": odometer.round(3),
            "Age": age,
            "Pink slip": titled.astype(int),
            "Sold?": (random.random(cars) < 1 / (1 + np.exp(-log_odds))).astype(int),
        }
    )


def london_bikes(random: np.random.Generator) -> pd.DataFrame:
    """A year of hours: weather with daily and yearly cycles, and hires that follow it and the rush hours."""
    hours = pd.date_range("2015-01-01", "2015-12-31 23:00", freq="h")

    def spells() -> np.ndarray:
        noise = pd.Series(random.standard_normal(2 * len(hours)))
        smooth = noise.ewm(halflife=18).mean().to_numpy()[len(hours) :]  # its first values swing widely
        return (smooth - smooth.mean()) / smooth.std()

    hour, weekend = hours.hour.to_numpy(), hours.day_of_week >= 5
    summer = -np.cos(2 * np.pi * (hours.day_of_year.to_numpy() - 22) / 365)
    afternoon = np.cos(2 * np.pi * (hour - 14.5) / 24)
    temperature = 12.5 + 6 * summer + 2.4 * afternoon + 2.7 * spells()
    wind = np.clip(16 + 2.8 * afternoon - 0.8 * summer + 7.3 * spells(), 0, None)
    felt = temperature - np.clip(12 - temperature, 0, 6) * wind / 32
    humidity = np.clip(72.5 - 6 * summer - 12.5 * afternoon - 0.15 * (wind - 16) + 9.5 * spells(), 20, 100)
    cloud = (humidity - 72) / 14 + random.normal(0, 1.6, len(hours))
    weather = np.array([1, 2, 3, 4, 7])[np.digitize(cloud, [-0.7, 0.4, 1.5, 2.2])]
    holiday = hours.strftime("%m-%d").isin(["01-01", "04-03", "04-06", "05-04", "05-25", "08-31", "12-25"])

    def peak(at: float, width: float) -> np.ndarray:
        return np.exp(-0.5 * ((hour - at) / width) ** 2)

    commuting = 3400 * peak(8, 0.9) + 2500 * peak(17.6, 1.3) + 1100 * peak(14, 4.5)
    usual = 60 + np.where(weekend | holiday, 2300 * peak(14.5, 3.6), commuting)
    expected = usual * np.exp(0.035 * (temperature - 12.5) - 0.4 * (weather == 7))
    readings = {"t1": temperature, "t2": felt, "hum": humidity, "wind_speed": wind}
    return pd.DataFrame(
        {
            "timestamp": hours,
            "cnt": random.poisson(expected * random.gamma(25, 1 / 25, len(hours))),
            **{name: np.round(2 * values) / 2 + 0.0 for name, values in readings.items()},
            "weather_code": weather,
            "is_holiday": holiday.astype(int),
            "is_weekend": weekend.astype(int),
            "season": (hours.month - 3) % 12 // 3,
        }
    )


if __name__ == "__main__":
    for make in (car_ratings, car_sales, london_bikes):
        path = Path(__file__).with_name(f"{make.__name__}_simulated.csv")
        make(np.random.default_rng(SEED)).to_csv(path, index=False, lineterminator="\n")
