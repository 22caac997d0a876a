"""The bare filter of a network's weights, with checks of column names."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from surefoot._regression.compiled_filter import CompiledFilter, Mlp
from surefoot._shared import metadata
from surefoot._shared.arguments import dtype_name, integer, optional, real, text
from surefoot._shared.arrays import Data, Floats, PathLike, as_table, as_vector
from surefoot._shared.labels import check_pairing, check_row, check_table
from surefoot._shared.wrapper import TakesTurns

_UNLABELLED = (np.ndarray, float)


class KalmanFilter(TakesTurns):
    """Train a network one sample at a time, by a Kalman filter whose state is its weights.

    Nothing is scaled or tuned here; `surefoot.KalmanMLPRegressor` does that. A NaN in a target
    skips that output.

    Parameters
    ----------
    network : Mlp
    weights : array-like of shape (n_weights,)
        Where to start.
    p0 : float
        Initial variance of each weight.
    q0 : float
        Variance of each weight's random step per sample. It may be 0.
    r0 : float
        Nominal variance of the observation noise.
    dof : float, default=inf
        A finite value makes any method robust to outliers (EKF-OR); 4 is a good one.
    method : {"ekf", "iterated", "unscented", "information"}, default="ekf"
        "iterated" is the paper's algorithm to the letter. The last two cost O(n³) a step.
    max_iter : int, default=20
        Most rounds of the loop that chooses a sample's noise.
    tol : float, default=1e-4
        The loop ends when the log-likelihood moves by less. With 0 it runs `max_iter` rounds.
    rank : int, optional
        Keep a diagonal plus rank-`rank` precision, at a cost linear in the weights.
    dtype : {"float64", "float32"}, default="float64"
        Of a dense covariance. Weights, and precisions of "information" and `rank`, stay float64.

    References
    ----------
    N. Vuković, M. Mitić and Z. Miljković (2015), Algorithm 1.

    Examples
    --------
    >>> line = KalmanFilter(Mlp([1, 1]), [0, 0], p0=100, q0=0, r0=0.01, dof=4)
    >>> X = [[0], [1], [2], [3]] * 5
    >>> before = line.run(X, [1, 3, 5, 7] * 4 + [1, 3, 500, 7])
    >>> line.weights.round(1)
    array([2., 1.])
    """

    __module__ = "surefoot.core"

    def __init__(
        self,
        network: Mlp,
        weights: Data,
        *,
        p0: float,
        q0: float,
        r0: float,
        dof: float = math.inf,
        method: str = "ekf",
        max_iter: int = 20,
        tol: float = 1e-4,
        rank: int | None = None,
        dtype: DTypeLike = "float64",
    ) -> None:
        if not isinstance(network, Mlp):
            raise TypeError(f"network must be an Mlp, got {network!r}; pass Mlp([3, 10, 1]), say")
        self._core = CompiledFilter(
            network,
            as_vector(weights, "weights"),
            p0=real(p0, "p0"),
            q0=real(q0, "q0"),
            r0=real(r0, "r0"),
            dof=real(dof, "dof"),
            method=text(method, "method"),
            max_iter=integer(max_iter, "max_iter"),
            tol=real(tol, "tol"),
            rank=optional(integer, rank, "rank", None),
            dtype=dtype_name(dtype),
        )

    def update(self, x: Data, y: Data) -> Floats:
        """Learn one sample, and return the prediction, (outputs,), made before it.

        x has shape (inputs,), and y is a number or has shape (outputs,).
        """
        with self._turn:
            if isinstance(x, _UNLABELLED) and isinstance(y, _UNLABELLED):
                return self._core.update(x, y)
            names = self._names()
            names["input_names"] = check_row(x, names.get("input_names"), "x")
            if np.size(y) > 1:  # The label of a lone value may as well be that of its row.
                names["target_names"] = check_row(y, names.get("target_names"), "y")
            prediction = self._core.update(x, y)
            self._remember(names)
            return prediction

    def run(self, X: Data, Y: Data, return_noise: bool = False) -> Any:
        """Learn the rows in order. After Ctrl-C the filter keeps those that it finished.

        Parameters
        ----------
        X : array-like of shape (n, inputs)
        Y : array-like of shape (n,) or (n, outputs)
        return_noise : bool, default=False

        Returns
        -------
        predictions : ndarray of shape (n, outputs)
            Each made before its row was learned.
        noise : ndarray of shape (n, outputs)
            With `return_noise`, the diagonal of each row's Ω. It is large for an outlier.
        """
        with self._turn:
            names = self._names()
            names["input_names"] = check_table(X, names.get("input_names"), "X")
            names["target_names"] = check_table(Y, names.get("target_names"), "Y")
            check_pairing(X=X, Y=Y)
            tables = as_table(X, "X"), as_table(Y, "Y", column_ok=True)
            try:
                found = self._core.run(*tables, return_noise)
            except KeyboardInterrupt:
                self._remember(names)
                raise
            self._remember(names)
            return found if return_noise else found[0]

    def predict(self, X: Data, return_std: bool = False) -> Any:
        """The outputs, (n, outputs); with `return_std` also a new observation's deviation.

        The deviation is √(H P Hᵀ + r0), and is not calibrated.
        """
        with self._turn:
            check_table(X, self._names().get("input_names"), "X")
            found = self._core.predict(as_table(X, "X"), return_std)
            return found if return_std else found[0]

    def save(self, path: PathLike) -> None:
        """Write the whole filter to `path`, atomically. `surefoot.load` reads it back."""
        with self._turn:
            self._core.save(path)

    @property
    def network(self) -> Mlp:
        """The network that is being trained."""
        with self._turn:
            return self._core.network()

    @property
    def weights(self) -> Floats:
        """A copy of the mean of the weights, (n_weights,)."""
        with self._turn:
            return self._core.weights()

    @property
    def covariance(self) -> Floats:
        """A copy of the covariance of the weights, (n_weights, n_weights)."""
        with self._turn:
            return self._core.covariance()

    @property
    def noise(self) -> Floats:
        """The last sample's noise Ω, (outputs, outputs). Skipped outputs show r0."""
        with self._turn:
            return self._core.noise()

    def __getstate__(self) -> bytes:
        with self._turn:
            return self._core._to_bytes()

    def __setstate__(self, data: bytes) -> None:
        self._core = CompiledFilter._from_bytes(data)

    @classmethod
    def _from_bytes(cls, data: bytes) -> Self:
        model = cls.__new__(cls)
        model.__setstate__(data)
        return model

    def _names(self) -> dict[str, Any]:
        """They are kept in the core's metadata, and so go wherever it is saved or copied."""
        return metadata.decode(self._core._metadata)

    def _remember(self, names: dict[str, Any]) -> None:
        names, saved = {key: value for key, value in names.items() if value}, self._names()
        is_foreign = self._core._metadata and not saved  # A C++ program's own text stays.
        if names != saved and not is_foreign:
            self._core._metadata = metadata.encode(names).encode()
