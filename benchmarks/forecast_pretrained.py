"""The time of one forecast beside Chronos-2's, on one thread. It needs the extra `pretrained`."""

from pathlib import Path

import torch
from chronos import Chronos2Pipeline

from common import best_seconds, main, publish
from forecast_series import column
from surefoot import Forecaster

STEPS = 48
REPEATS = 500  # Of the Forecaster's, in one timing.


def one_forecast(data: Path) -> None:
    """Both read the last eight weeks of an hourly series, and give quantiles."""
    torch.set_num_threads(1)
    y = column(data, "nab_nyc_taxi", "value").reshape(-1, 2).sum(axis=1)
    model = Forecaster(season=24, horizon=STEPS, random_state=0)
    model.run(y)
    context = torch.tensor(model.history()["y"].to_numpy(), dtype=torch.float32)
    peer = Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")
    ours, alone, batched = best_seconds(
        lambda: [model.forecast().upper[0] for _ in range(REPEATS)],
        lambda: peer.predict([context], STEPS),
        lambda: peer.predict([context] * 16, STEPS),
    )
    times = {
        "`Forecaster.forecast`": ours / REPEATS,
        "Chronos-2": alone,
        "Chronos-2, in a batch of 16": batched / 16,
    }
    rows = [
        [name, f"{1e3 * each:.3g}", f"{each * REPEATS / ours:,.0f}"] for name, each in times.items()
    ]
    publish("forecaster-pretrained", ["A forecast by", "ms", "Over the Forecaster's"], rows)


if __name__ == "__main__":
    main(__doc__, one_forecast)
