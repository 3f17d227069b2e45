"""An environment's class in a Python file. Only a command's own argument leads here, never another file."""

import inspect
import linecache
import re
import sys
import zlib
from dataclasses import dataclass, field
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from mctui import limits
from mctui.engine.live.faults import users_code
from mctui.engine.live.scenario import make_instance
from mctui.errors import InputError, unknown
from mctui.formats.disk import read_bytes

_MAKERS = ("make", "make_env", "create_env")


@dataclass(eq=False)
class PythonFile:
    """Calling it gives a new instance. It holds the file's text, so that a cluster's workers need no copy."""

    path: Path
    code: bytes
    name: str  # of the class, of a function that gives an instance, or of an instance
    _module: ModuleType | None = field(default=None, repr=False)

    @classmethod
    def read(cls, path: Path, name: str) -> "PythonFile":
        file = cls(path.parent.resolve() / path.name, read_bytes(path, limits.SCENARIO_BYTES), name)
        file._module = module = make_instance(file._run)
        file.name = name or _only_environment(module, path.name)
        if not hasattr(module, file.name):
            raise unknown("class", name, _environments_in(module))
        return file

    def __call__(self) -> Any:
        # The file has its own seed, so an instance is the same whether or not the file ran just now.
        module = self._module = self._module or make_instance(self._run)
        found = getattr(module, self.name)
        is_instance = is_environment(found) and not inspect.isclass(found)
        if is_instance or b"global " in self.code:  # the module holds state, so the next run gets another
            self._module = None
        return found if is_instance else instance_of(found)

    def __reduce__(self) -> tuple[Any, ...]:
        return PythonFile, (self.path, self.code, self.name)

    def _run(self) -> ModuleType:
        """As an import would, so what stands under `if __name__ == "__main__"` is left out."""
        module = ModuleType(f"_mctui_environment_{zlib.crc32(self.code):x}")
        module.__file__ = str(self.path)
        sys.modules[module.__name__] = module  # dataclasses look for it there
        root = _import_root(self.path, self.code)
        module.__package__ = ".".join(self.path.parent.relative_to(root).parts)
        for folder in map(str, (self.path.parent, root)):
            if folder not in sys.path:
                sys.path.append(folder)
        arguments, sys.argv = sys.argv, [module.__file__]
        try:
            with users_code("while the file was being run"):
                code = compile(self.code, module.__file__, "exec", dont_inherit=True)
                lines = decode_source(self.code).splitlines(keepends=True)
                linecache.cache[module.__file__] = (len(self.code), None, lines, module.__file__)
                exec(code, vars(module))
        finally:
            sys.argv = arguments
        return module


def _import_root(path: Path, code: bytes) -> Path:
    """The folder that holds the file's outermost package, or else its own."""
    root = path.parent
    dots = max(map(len, re.findall(rb"(?m)^\s*from\s+(\.+)", code)), default=0)  # of its relative imports
    while (dots > 0 or (root / "__init__.py").is_file()) and root.name and "." not in root.name:
        root, dots = root.parent, dots - 1
    return root


def is_environment(found: object) -> bool:
    return all(callable(getattr(found, name, None)) for name in ("reset", "step"))


def instance_of(maker: Any) -> Any:
    """From a class or a function. It is asked for pictures as text, if it offers those."""
    if not callable(maker):
        raise InputError(f"expected a class with reset and step, not {type(maker).__name__}.")
    if needed := _needed_by(maker):
        name = getattr(maker, "__name__", "it")
        raise InputError(
            f"{name} needs a value for {', '.join(needed)}. Give each a default, or write "
            f"`def make(): return {name}(...)` and name that, as in env.py:make."
        )
    metadata = getattr(maker, "metadata", None)
    offers_text = isinstance(metadata, dict) and "ansi" in metadata.get("render_modes", ())
    takes_mode = "render_mode" in inspect.signature(maker).parameters
    return maker(render_mode="ansi") if offers_text and takes_mode else maker()


def _needed_by(maker: Any) -> list[str]:
    parameters = inspect.signature(maker).parameters.values()
    plain = (it for it in parameters if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD))
    return [it.name for it in plain if it.default is it.empty]


def _environments_in(module: ModuleType) -> list[str]:
    """The file's own classes; else its instances, a function that makes one, or any other class."""
    found = {name: it for name, it in vars(module).items() if is_environment(it)}
    classes = {
        name: it
        for name, it in found.items()
        if inspect.isclass(it)
        and not inspect.isabstract(it)
        and not it.__module__.startswith(("gym.", "gymnasium."))
    }
    ready = [name for name, it in classes.items() if not _needed_by(it)]
    own = [name for name in ready if classes[name].__module__ == module.__name__]
    instances = [name for name, it in found.items() if not inspect.isclass(it)]
    makers = [name for name in _MAKERS if callable(it := vars(module).get(name)) and not _needed_by(it)]
    return own or instances or makers or ready or list(classes)


def _only_environment(module: ModuleType, file_name: str) -> str:
    names = _environments_in(module)
    if not names:
        raise InputError(
            "it has no class with the methods `reset` and `step`. docs/environments.md has an example."
        )
    if len(names) > 1:
        raise InputError(
            f"it has the environments {', '.join(names)}. Name one, as in {file_name}:{names[-1]}."
        )
    return names[0]
