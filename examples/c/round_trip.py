"""Train in Python, go on in C, and check that both agree.

python round_trip.py FOLDER [EMULATOR...], where the folder holds this example's two programs.
"""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import surefoot

TRAINED, ALL = 300, 330  # Rows.
programs, emulator = Path(sys.argv[1]), sys.argv[2:]

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(ALL, 2)), columns=["flow", "pressure"])
y = np.tanh(X["flow"]) * X["pressure"] + 0.1 * rng.normal(size=ALL)
lab = y.where(y.index % 5 == 0)
table = X.assign(site=rng.choice(["north", "south", "east"], ALL))
target = y + 2 * (table["site"] == "north")
classes = pd.Series(np.digitize(target, [0, 1]))


def run(program: str, paths: list[Path], rows: pd.DataFrame) -> np.ndarray:
    command = [*emulator, next(programs.glob(f"{program}*")), *paths]
    text = rows.to_csv(sep=" ", header=False, index=False, na_rep="nan")
    return np.loadtxt(io.StringIO(subprocess.check_output(command, input=text, text=True)))


def agree(found: np.ndarray, expected: np.ndarray) -> None:
    """The pretrained network computes in float32, whose rounding differs between CPUs."""
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-5, equal_nan=False)


def learn(model: object, x: pd.DataFrame, y: pd.Series) -> np.ndarray:
    """What `go_on` does with these rows."""
    if isinstance(model, surefoot.ELMRegressor | surefoot.ELMClassifier):
        said = []
        for at in range(len(x)):
            row = x[at : at + 1]
            if isinstance(model, surefoot.ELMClassifier):
                said.append(model.predict_proba(row))
            else:
                said.append(np.c_[model.predict(row), model.predict_interval(row)])
            model.partial_fit(row, y[at : at + 1])
        return np.vstack(said)
    given = {surefoot.Forecaster: (y, x), surefoot.SoftSensor: (x, y, 1)}.get(type(model), (x, y))
    trace = model.run(*given)
    return np.c_[trace.prediction, trace.lower, trace.upper]


with tempfile.TemporaryDirectory() as folder:
    trained, resumed = Path(folder, "trained.surefoot"), Path(folder, "resumed.surefoot")
    for model, inputs, outputs in [
        (surefoot.Forecaster(random_state=0), X, y),
        (surefoot.KalmanMLPRegressor(random_state=0), X, y),
        (surefoot.SoftSensor(random_state=0), X, lab),
        (surefoot.ELMRegressor(16, random_state=0), table, target),
        (surefoot.ELMClassifier(16, random_state=0), table, classes),
    ]:
        if hasattr(model, "run"):
            learn(model, inputs[:TRAINED], outputs[:TRAINED])
        else:
            model.fit(inputs[:TRAINED], outputs[:TRAINED])
        model.save(trained)
        twin, new = surefoot.load(trained), (inputs[TRAINED:], outputs[TRAINED:])
        agree(run("go_on", [trained, resumed], new[0].assign(y=new[1])), learn(twin, *new))
        twin.save(trained)
        agree(*(learn(surefoot.load(path), inputs[:3], outputs[:3]) for path in (resumed, trained)))
        print(f"C and Python agree on {ALL - TRAINED} rows: {type(model).__name__}.")

    series = np.sin(np.arange(ALL) * np.pi / 12) + y.to_numpy() / 10
    state = Path(folder, "series.surefoot")
    run("forecast", [state], pd.DataFrame(series[:TRAINED]))
    model = surefoot.load(state)
    model.run(series[TRAINED:])
    ahead = model.forecast()
    found = run("forecast", [state], pd.DataFrame(series[TRAINED:]))
    agree(found, np.c_[ahead.median, ahead.lower, ahead.upper])
    print("Python goes on from a Forecaster that C made, and both forecast the same.")
