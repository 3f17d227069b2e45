"""Figures for Python and in files. Only Matplotlib's figures, PNG and PDF need Matplotlib."""

import logging
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

from mctui.errors import InputError
from mctui.figures.pictures import draw
from mctui.figures.subject import Subject
from mctui.figures.svg import to_svg
from mctui.formats.disk import refuse_to_replace, replacing, write_text
from mctui.text_tables import in_notebook

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Pictured(ABC):
    """Gives a figure, and a picture in notebooks, to whatever has values and a policy."""

    @abstractmethod
    def subject(self) -> Subject: ...

    def figure(self) -> "Figure":
        """The values and the policy as a Matplotlib figure."""
        return _figure(self.subject())

    def svg(self) -> str:
        """The same figure as the text of an SVG file. This needs no Matplotlib."""
        return to_svg(draw(self.subject()))

    def _repr_html_(self) -> str:
        return in_notebook(self.svg())


def require_matplotlib(otherwise: str = "") -> None:
    log = logging.getLogger("matplotlib")
    level = log.level
    log.setLevel(logging.ERROR)  # its first import talks about its font cache
    try:
        import matplotlib.figure  # noqa: F401
    except ImportError:
        raise InputError(
            "this picture needs Matplotlib. Install it with `pip install matplotlib`, "
            f'or `pip install ".[plot]"` in the folder of mctui. {otherwise}'.strip()
        ) from None
    finally:
        log.setLevel(level)


class PlotFile:
    """Where a figure is to go. It is made before long work, so that a bad name is refused at once."""

    def __init__(self, path: Path, force: bool, needs_matplotlib: bool = False) -> None:
        self._path, self._format = path, path.suffix[1:].lower()
        if self._format not in ("png", "svg", "pdf"):
            raise InputError(f"--plot {path}: end its name in .png, .svg or .pdf.")
        self._over = refuse_to_replace(path, force)
        if needs_matplotlib:
            require_matplotlib()
        elif self._format != "svg":
            require_matplotlib("A name that ends in .svg works without it.")

    def save(self, subject: Subject) -> None:
        if self._format == "svg":
            write_text(self._path, to_svg(draw(subject)), self._over)
        else:
            self.save_figure(_figure(subject))

    def save_figure(self, figure: "Figure") -> None:
        from matplotlib import rc_context

        # Journals and some printers refuse the Type 3 fonts that Matplotlib embeds by default.
        with replacing(self._path, self._over) as file, rc_context({"pdf.fonttype": 42}):
            figure.savefig(file, format=self._format, dpi="figure")


def _figure(subject: Subject) -> "Figure":
    require_matplotlib("`.svg()` works without it.")
    from mctui.figures.with_matplotlib import to_figure

    return to_figure(draw(subject))
