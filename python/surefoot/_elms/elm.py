"""core.Elm."""

from functools import cached_property
from typing import Any

from surefoot._elms.arguments import CoreElmArguments, with_parameters
from surefoot._elms.compiled import CompiledElm
from surefoot._shared.core_labels import checks_labels
from surefoot._shared.public import public
from surefoot._tables.cells import Kind
from surefoot._tables.columns import kinds_from_options


@public("surefoot.core")
@checks_labels
@with_parameters
class Elm(CompiledElm, CoreElmArguments):  # type: ignore[misc, override]
    """The Extreme Learning Machine under `ELMRegressor` and `ELMClassifier`.

    It takes only numbers, for classes too. Results always have an output axis, and
    `ridge` and `features` are those in use.
    ``progress(done, total)`` is called about 20 times a second.

    Examples
    --------
    >>> from surefoot.core import Elm
    >>> from surefoot.data import make_heteroscedastic
    >>> X, y, _ = make_heteroscedastic(300, random_state=0)
    >>> model = Elm(40, random_state=0)
    >>> model.fit(X, y)
    >>> model.hidden(X).shape, model.predict_interval(X).shape
    ((300, 40), (300, 1, 2))
    """

    _compiled = CompiledElm

    def _take(self, arguments: dict[str, Any]) -> None:
        self._construct(self._to_options(arguments))

    @cached_property
    def _column_kinds(self) -> list[Kind]:
        """For an estimator, whose fitted core keeps its columns for life."""
        return kinds_from_options(self._options(), self.n_inputs)
