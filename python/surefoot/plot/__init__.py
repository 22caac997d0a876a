"""Plots of forecasts and intervals. They need matplotlib, which the ``plot`` extra installs.

Each takes ``ax=None`` and returns the Axes that it drew on, but `fleet` and `parts` make a Figure.
"""

from surefoot.plot._fleet import fleet
from surefoot.plot._parts import parts
from surefoot.plot._streams import estimate, forecast, trace
from surefoot.plot._tables import calibration, importances, intervals

__all__ = [
    "calibration",
    "estimate",
    "fleet",
    "forecast",
    "importances",
    "intervals",
    "parts",
    "trace",
]
