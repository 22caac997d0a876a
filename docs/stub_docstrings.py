"""A Griffe extension that gives the stubs of compiled classes their docstrings.

The reference is read from the installed package's source. A Cython class has only a .pyi file
there, which holds its signatures. Its docstrings are in the extension module.
"""

import inspect
import re
from pkgutil import resolve_name

import griffe

#: The first line of a Cython docstring, such as "Mlp.forward(self, weights, X)".
EMBEDDED_SIGNATURE = re.compile(r"\A[\w.]+(\(.*\).*|: \w+)(\n|\Z)")


class StubDocstrings(griffe.Extension):
    def on_class_members(self, *, cls, **kwargs):
        """Show the last overload of a method that has nothing but overloads."""
        for name, overloads in cls.overloads.items():
            if overloads and name not in cls.members:
                cls.set_member(name, overloads[-1])

    def on_object(self, *, obj, loader, **kwargs):
        if obj.is_module or obj.docstring or obj.filepath.suffix != ".pyi":
            return
        if obj.name.startswith("_"):
            return
        try:
            text = resolve_name(obj.path).__doc__ or ""
        except AttributeError:  # The name exists only for type checkers.
            return
        if text := inspect.cleandoc(EMBEDDED_SIGNATURE.sub("", text).lstrip("\n")):
            obj.docstring = griffe.Docstring(text, parent=obj, parser=loader.docstring_parser)
