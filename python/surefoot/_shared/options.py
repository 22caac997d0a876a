"""A model's arguments, listed once, and their way to the core's options and back.

A class under `lists_arguments` lists them as a dataclass would. Each goes to the C++ option of its
name, whose type says how to check it. An empty optional is "auto" if that is the default, and else
None. An argument of any other shape is `Annotated` with a `Translation`. One that C++ does not
know, such as `verbose`, stays in Python.
"""

import numbers
from collections.abc import Callable
from functools import cache
from inspect import Parameter, Signature, get_annotations
from typing import (
    Annotated,
    Any,
    ClassVar,
    NamedTuple,
    TypeAlias,
    TypeVar,
    dataclass_transform,
    get_args,
)

from numpy.typing import DTypeLike

from surefoot._bridge import Model
from surefoot._shared import marks
from surefoot._shared.arguments import (
    Seed,
    dtype_name,
    flag,
    integer,
    integers,
    real,
    reals,
    seed_from,
    text,
)

#: The core's options by name. An empty optional is None, and a vector is a tuple.
Options: TypeAlias = dict[str, Any]


class Translation(NamedTuple):
    """How an argument becomes one or more options, and is read back from them."""

    #: Checks the argument's type, and gives the options that it sets.
    to_options: Callable[[Any], Options]
    to_argument: Callable[[Options], Any]
    #: Whether a value asks for particular options. One that does not agrees with any core.
    is_definite: Callable[[Any], bool] = lambda value: True


RandomSource: TypeAlias = Annotated[
    Seed,
    Translation(
        lambda value: {"seed": seed_from(value)},
        lambda options: options["seed"],
        lambda value: isinstance(value, numbers.Integral),
    ),
]
Precision: TypeAlias = Annotated[
    DTypeLike,
    Translation(lambda value: {"dtype": dtype_name(value)}, lambda options: options["dtype"]),
]
MissingValues: TypeAlias = Annotated[
    marks.MissingValues,
    Translation(
        lambda listed: {
            "missing_values": marks.split_marks(listed).numbers,
            "find_marks": listed is None or any(marks.split_marks(listed)),
        },
        lambda options: options["missing_values"] or (None if options["find_marks"] else ()),
    ),
]

_CHECKS: dict[str, Callable[[Any, str], Any]] = {
    "flag": flag,
    "integer": integer,
    "integers": integers,
    "real": real,
    "reals": reals,
    "text": text,
}
_OPTIONAL_CHECKS: dict[str, tuple[Callable[[Any, str, str], Any], str]] = {
    "optional integer": (integer, "a whole number"),
    "optional real": (real, "a number"),
}


class Arguments:
    """The base of every list of arguments, and so of the models, which inherit their list."""

    #: The class whose options the arguments set.
    _compiled: ClassVar[type[Model]]
    _listed: ClassVar[dict[str, Parameter]] = {}
    _annotated: ClassVar[dict[str, Translation]] = {}

    def _take(self, arguments: dict[str, Any]) -> None:
        """The constructor's body. It gets every argument, defaults included."""
        raise NotImplementedError

    def __setattr__(self, name: str, value: object) -> None:
        if name in self._listed:
            raise AttributeError(
                f"{name} is read-only; make a new {type(self).__name__}({name}={value!r})"
            )
        super().__setattr__(name, value)

    @classmethod
    @cache
    def _translations(cls) -> dict[str, Translation]:
        """One for each argument that reaches the core."""
        plain = {
            name: _plain_translation(cls._listed[name], kind)
            for name, (kind, _) in cls._compiled._describe_options().items()
            if name in cls._listed and name not in cls._annotated
        }
        return plain | cls._annotated

    @classmethod
    def _midstream(cls) -> list[str]:
        """The arguments that may change once the model has learned."""
        return [name for name, (_, may) in cls._compiled._describe_options().items() if may]

    @classmethod
    def _to_options(cls, arguments: dict[str, Any]) -> Options:
        options: Options = {}
        for name, value in arguments.items():
            if translation := cls._translations().get(name):
                options |= translation.to_options(value)
        return options

    @classmethod
    def _arguments_of(cls, core: Model) -> dict[str, Any]:
        """The arguments that would make this core."""
        options = core._options()
        return {name: each.to_argument(options) for name, each in cls._translations().items()}


def _plain_translation(parameter: Parameter, kind: str) -> Translation:
    name = parameter.name
    empty, spelled = ("auto", '"auto"') if parameter.default == "auto" else (None, "None")

    def checked(value: Any) -> Any:
        if kind in _CHECKS:
            return _CHECKS[kind](value, name)
        if isinstance(value, type(empty)) and value == empty:
            return None
        check, expected = _OPTIONAL_CHECKS[kind]
        return check(value, name, f"{expected} or {spelled}")

    return Translation(
        lambda value: {name: checked(value)},
        lambda options: empty if options[name] is None else options[name],
    )


Listing = TypeVar("Listing", bound=type[Arguments])


@dataclass_transform(eq_default=False)
def lists_arguments(cls: Listing) -> Listing:
    """Add the annotated names to the inherited ones, and make a constructor that takes them all.

    It makes no real dataclass: Dask would rebuild one from its fields, without what it has learned.
    """
    cls._listed, cls._annotated = dict(cls._listed), dict(cls._annotated)
    kind: Any = Parameter.POSITIONAL_OR_KEYWORD
    for name, annotation in get_annotations(cls).items():
        if name == "_":  # `_: KW_ONLY`
            kind = Parameter.KEYWORD_ONLY
            continue
        if hasattr(annotation, "__metadata__"):  # It is `Annotated`.
            annotation, cls._annotated[name] = get_args(annotation)
        default = vars(cls).get(name, Parameter.empty)
        if name in vars(cls):
            delattr(cls, name)
        cls._listed[name] = Parameter(name, kind, default=default, annotation=annotation)
    this = Parameter("self", Parameter.POSITIONAL_OR_KEYWORD)
    signature = Signature([this, *cls._listed.values()], return_annotation=None)
    defaults = {name: parameter.default for name, parameter in cls._listed.items()}

    def __init__(self: Arguments, *args: Any, **kwargs: Any) -> None:
        if not args and kwargs.keys() == defaults.keys():  # As `load` calls it. Binding is slow.
            return self._take(defaults | kwargs)
        try:
            given = signature.bind(self, *args, **kwargs).arguments
        except TypeError as error:
            raise TypeError(f"{type(self).__name__}(): {error}") from None
        self._take({name: given.get(name, default) for name, default in defaults.items()})

    vars(__init__)["__signature__"] = signature
    __init__.__qualname__ = f"{cls.__qualname__}.__init__"
    cls.__init__ = __init__  # type: ignore[assignment]
    return cls
