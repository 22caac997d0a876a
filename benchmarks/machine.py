"""The limits of one core: its peak rate of fused multiply-adds, and its memory bandwidth."""

import functools
import os
import subprocess
import tempfile
from pathlib import Path

import common


@functools.cache
def _probe(*arguments: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(__file__).with_suffix(".cpp"), Path(folder) / "machine"
        compiler = os.environ.get("CXX", "c++")
        subprocess.run([compiler, "-O3", "-mavx2", "-mfma", source, "-o", program], check=True)
        return float(subprocess.check_output([program, *arguments]))


def peak_gflops() -> float:
    """GFLOP/s of independent float64 AVX2 multiply-adds on registers."""
    return _probe()


def bandwidth(n_bytes: int) -> float:
    """GB/s of an array of this size that is changed in place, counting each byte once."""
    return _probe(str(n_bytes))


def read_bandwidth(n_bytes: int) -> float:
    """GB/s of an array of this size that is only read."""
    return _probe(str(n_bytes), "read")


def limits(data: Path) -> None:
    rows = [("AVX2 multiply-add, float64", f"{peak_gflops():.1f} GFLOP/s")]
    for megabytes in (1, 16, 256):
        rows.append((f"Update {megabytes} MB in place", f"{bandwidth(megabytes * 10**6):.1f} GB/s"))
    common.publish("machine", ["One core", "Best rate"], rows)


if __name__ == "__main__":
    common.main(__doc__, limits)
