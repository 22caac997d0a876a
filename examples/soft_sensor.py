"""A product's purity at every minute, from a historian's export and a lab's table.

The plant is simulated, so the truth between the lab's results is known.
Writes sensors.csv, lab.csv and soft_sensor.png into the current folder.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from surefoot import SoftSensor, plot


def simulate_a_week() -> pd.Series:
    """Write the two files, with the faults that such files have, and return the true purity."""
    rng = np.random.default_rng(0)
    minutes = pd.date_range("2025-03-01", periods=7 * 24 * 60, freq="min", name="time")
    wander = pd.DataFrame(rng.normal(size=(len(minutes), 4)), minutes)
    wander = 20 * wander.ewm(span=200, adjust=False).mean().ewm(span=20).mean()
    # The plant answers late and not in a straight line, and the fourth cause has no sensor.
    effect = np.tanh(wander[0]) - 0.4 * wander[1] + 0.3 * wander[2]
    purity = 95 + effect.shift(8).bfill().ewm(span=10).mean() + 0.1 * wander[3]

    noisy = wander + rng.normal(0, 0.03, wander.shape)
    tags = {"temperature": 80 + 2 * noisy[0], "feed": 12 + noisy[1], "reflux": 3 + 0.2 * noisy[2]}
    export = pd.DataFrame(tags).round(3).mask(rng.random((len(minutes), 3)) < 0.001, -9999)
    export.loc["2025-03-07 18:00":"2025-03-07 19:30", "feed"] = export.feed["2025-03-07 18:00"]
    export = export.astype(object)
    export.loc["2025-03-07 10:00":"2025-03-07 12:00", "reflux"] = "Bad Input"
    export.to_csv("sensors.csv")

    sampled = minutes[::60] + pd.to_timedelta(rng.integers(0, 600, 7 * 24), "s")
    results = purity.asof(sampled).to_numpy() + rng.normal(0, 0.05, 7 * 24)
    results[6 * 24 + 4] /= 10  # A slipped decimal point.
    reported = sampled + pd.to_timedelta(rng.integers(20, 50, 7 * 24), "min")
    table = pd.DataFrame({"sampled": sampled, "reported": reported, "purity": results.round(2)})
    pd.concat([table, table.tail(24)]).to_csv("lab.csv", index=False)  # The last day comes twice.
    return purity


truth = simulate_a_week()

sensors = pd.read_csv("sensors.csv", index_col="time", parse_dates=True)
lab = pd.read_csv("lab.csv", index_col="sampled", parse_dates=["sampled", "reported"])
model = SoftSensor(random_state=0)
estimate = model.run(sensors, lab["purity"], delay=lab["reported"])
ax = plot.estimate(estimate, last=24 * 60)

held = lab.groupby("reported")["purity"].last().asof(truth.index)
frame = estimate.to_frame().assign(truth=truth, held=held).loc["2025-03-03":]
print("Hourly lab results, 20 to 50 minutes late. From the third day on:")
for name, column in [("soft sensor", "prediction"), ("last lab result", "held")]:
    print(f"  {name:15} median error {(frame[column] - frame.truth).abs().median():.2f} points")
print(f"  90% intervals hold {frame.truth.between(frame.lower, frame.upper).mean():.0%}")
print("  bad readings:", frame.filter(like="bad_").sum().to_dict(), "with marks", model.marks_)
print("  wild results at:", *estimate.index[estimate.wild_labels])

ax.set(title="A wild result at 04:00, no reflux reading from 10:00, and a stuck feed from 18:00")
ax.set(ylabel="purity (%)")
plt.savefig("soft_sensor.png", dpi=110)
print("wrote soft_sensor.png")
