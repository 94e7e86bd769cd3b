"""A simulated market: sixty years of months that switch between a calm and a stressed regime.

Nothing in it is real. Stress raises the volatility and the credit spread at once and drags prices
down over months, so those two carry some warning. Oil is unrelated noise.
"""

import numpy as np
import pandas as pd

TARGET = "regime"
STRESS_BEGINS, STRESS_ENDS = 0.03, 0.14  # chances in a month
CALM_RETURN, STRESSED_RETURN = (0.012, 0.03), (-0.035, 0.06)  # mean and standard deviation
BETAS = {"bank": 1.4, "miner": 1.2, "builder": 1.1, "retailer": 0.9, "utility": 0.5}


def sample(months: int = 720, seed: int = 0) -> pd.DataFrame:
    generator = np.random.default_rng(seed)
    stressed = np.zeros(months, bool)
    for month, draw in enumerate(generator.random(months - 1), 1):
        stressed[month] = draw > STRESS_ENDS if stressed[month - 1] else draw < STRESS_BEGINS
    mean, spread = np.where(stressed[:, None], STRESSED_RETURN, CALM_RETURN).T
    change = generator.normal(mean, spread)

    def noise(size: float) -> pd.Series:
        return pd.Series(generator.normal(0, size, months))

    numbers = {
        "index": 100 * np.exp(change.cumsum()),
        "volatility": 100 * np.sqrt(12) * spread * np.exp(noise(0.25)),
        "credit spread": np.exp((stressed + noise(0.4)).ewm(alpha=0.4).mean()),
        "oil": 50 * np.exp(noise(1.5).ewm(alpha=0.05, adjust=False).mean()),
    }
    for name, beta in BETAS.items():
        numbers[name] = 100 * np.exp((beta * change + noise(0.04)).cumsum())
    table = pd.DataFrame(numbers).round(2)
    table.insert(
        0, "date", pd.date_range("1960-01", periods=months, freq="MS").strftime("%Y-%m-%d")
    )
    return table.assign(**{TARGET: np.where(stressed, "stressed", "calm")})
