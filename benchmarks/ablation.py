"""What each robustness rule earns: the figure that grows most when that rule is switched off.

It needs Linux, whose loader lets the installed package run on a library built with the switches.
"""

import multiprocessing
import os
import re
import subprocess
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import ablation_forecaster
import ablation_regressor
import ablation_soft_sensor
from ablation_figures import Case
from common import main, publish

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build" / "ablation"
PROCESSES = 2
SEEDS = range(10)
#: A rule is needed if a figure grows by this factor without it.
NEEDED = 1.05
#: The models that each folder's rules act on.
USERS = {
    "regressor": ["regressor"],
    "forecast": ["Forecaster"],
    "soft_sensor": ["SoftSensor"],
    "robust": ["regressor", "Forecaster", "SoftSensor"],
}

#: (model, case, figure) -> the geometric mean over the seeds
Results = dict[tuple[str, str, str], float]


def corpus(data: Path) -> list[tuple[str, list[Case]]]:
    """Each model's groups of cases, the quickest first."""
    return [
        ("regressor", [*ablation_regressor.synthetic_streams()]),
        ("Forecaster", [*ablation_forecaster.synthetic_series()]),
        ("SoftSensor", [*ablation_soft_sensor.synthetic_plants()]),
        ("regressor", [*ablation_regressor.real_streams(data)]),
        ("Forecaster", [*ablation_forecaster.real_series(data)]),
        ("SoftSensor", [*ablation_soft_sensor.real_plants(data)]),
        ("regressor", [*ablation_regressor.tables(data)]),
    ]


def build_library() -> None:
    """Build the library with switches, and have the processes started from now on load it."""
    eigen = distribution("eigency").locate_file("eigency/eigen")
    # These are the flags of `make quick`, so a compiler cache serves both.
    flags = ["-DSUREFOOT_ABLATION=ON", "-DSUREFOOT_WERROR=ON", f"-DSUREFOOT_EIGEN_DIR={eigen}"]
    subprocess.run(["cmake", "-S", ROOT, "-B", BUILD, "--log-level=WARNING", *flags], check=True)
    subprocess.run(["cmake", "--build", BUILD, "--parallel", str(PROCESSES)], check=True)
    folders = [str(BUILD), os.environ.get("LD_LIBRARY_PATH")]
    os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, folders))


def find_rules() -> dict[str, list[str]]:
    """Each rule in the sources, with the models that share it."""
    rules = {}
    for folder, models in USERS.items():
        for file in sorted((ROOT / "cpp" / "src" / folder).rglob("*.[ch]pp")):
            for rule in re.findall(r'uses_rule\(\s*"([^"]+)"\s*\)', file.read_text("utf-8")):
                rules[rule] = models
    return rules


def measure(model: str, cases: list[Case]) -> Results:
    results = {}
    with threadpool_limits(1), np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        for case in cases:
            runs = [case.run(seed) for seed in SEEDS]
            for figure in runs[0]:
                mean = np.exp(np.mean(np.log([run[figure] for run in runs])))
                results[model, case.name, figure] = float(np.nan_to_num(mean, nan=np.inf))
    return results


def without(data: Path, usual: Results, rule: str, models: list[str]) -> Results:
    """The ratios to the `usual` figures, up to the first group that needs the rule.

    The library reads its switch once, so this needs a new process.
    """
    os.environ["SUREFOOT_WITHOUT"] = rule
    if str(BUILD) not in Path("/proc/self/maps").read_text():
        raise RuntimeError(f"surefoot has not loaded the library in {BUILD}")
    ratios: Results = {}
    for model, cases in corpus(data):
        if model in models and not (usual and max(ratios.values(), default=0) >= NEEDED):
            ratios |= {key: each / usual.get(key, 1) for key, each in measure(model, cases).items()}
    return ratios


def rules(data: Path) -> None:
    build_library()
    found, rows = find_rules(), []
    # Forking from a server that has run no model saves the imports.
    context = multiprocessing.get_context("forkserver")
    with ProcessPoolExecutor(PROCESSES, context, max_tasks_per_child=1) as pool:
        usual = pool.submit(without, data, {}, "", USERS["robust"]).result()
        outcomes = pool.map(partial(without, data, usual), found, found.values())
        for rule, ratios in zip(found, outcomes, strict=True):
            worst = max(ratios, key=ratios.__getitem__)
            ratio = f"{ratios[worst]:.2f}" if ratios[worst] < 100 else "over 100"
            rows.append([rule, *worst, ratio if ratios[worst] >= NEEDED else f"**{ratio}**"])
            print(*rows[-1], sep=" | ", flush=True)
    publish("ablation", ["Rule switched off", "Model", "Case", "Figure", "Ratio"], rows)


if __name__ == "__main__":
    main(__doc__, rules)
