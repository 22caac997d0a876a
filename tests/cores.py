"""The ELM's private core, for tests of what the estimators hide."""

from surefoot._elms.compiled import Elm


def core_elm(n_neurons=None, *, random_state=0, features="random", **options):
    if options.get("interval", "") is None:
        options["interval"] = "none"
    options = {name: None if value == "auto" else value for name, value in options.items()}
    return Elm(n_neurons=n_neurons, seed=random_state, features=features, **options)
