"""Drawing a figure in the house style and saving it, with the same bytes every time."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from mvreport.exhibits import style
from mvreport.exhibits.model import Figure
from mvreport.progress import stage

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

SCREEN_DPI, PRINT_DPI = 150, 250
# Text is measured in DejaVu Sans, which comes with matplotlib on every machine, and shown in the reader's
# own fonts, which cover every script and are narrower, so that nothing can be clipped.
MEASURED_FONT = "DejaVu Sans"
SHOWN_FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"
CJK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Arial Unicode MS",
    "Malgun Gothic",
    "WenQuanYi Zen Hei",
    "Droid Sans Fallback",
)
_SETTINGS: dict[Any, Any] = {
    "font.size": style.FONT_SIZE,
    "text.color": style.INK,
    "text.parse_math": False,
    "text.hinting": "none",
    "axes.edgecolor": style.GREY,
    "axes.labelcolor": style.INK,
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": style.FONT_SIZE,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-6, 9),
    "grid.color": style.FAINT,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "legend.fontsize": style.SMALL_FONT_SIZE,
    "legend.title_fontsize": style.SMALL_FONT_SIZE,
    "lines.linewidth": 1.6,
    "figure.labelsize": style.FONT_SIZE,
    "svg.fonttype": "none",
    "svg.hashsalt": "mvreport",
    **{
        f"{axis}tick.{name}": value
        for axis in "xy"
        for name, value in {
            "color": style.GREY,
            "labelcolor": style.INK,
            "labelsize": style.SMALL_FONT_SIZE,
            "major.width": 0.7,
            "major.size": 3,
        }.items()
    },
}


@contextmanager
def house_style(fonts: tuple[str, ...] = (MEASURED_FONT,)) -> Iterator[None]:
    """matplotlib's defaults and ours, whatever the user has set, which is restored afterwards."""
    import matplotlib
    from cycler import cycler

    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_SETTINGS)
        matplotlib.rcParams["font.family"] = list(fonts)
        matplotlib.rcParams["axes.prop_cycle"] = cycler(color=style.PALETTE)
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def blank_canvas(width: float, height: float) -> "Canvas":
    from matplotlib.figure import Figure as Canvas

    return Canvas(figsize=(width, height), layout="constrained")


def _installed_fonts() -> tuple[str, ...]:
    from matplotlib.font_manager import fontManager

    installed = {font.name for font in fontManager.ttflist}
    return (MEASURED_FONT, *(name for name in CJK_FONTS if name in installed))


@dataclass(eq=False)
class Picture:
    """One of our figures, or a matplotlib figure of the user's."""

    figure: "Figure | Canvas"

    @property
    def inches(self) -> tuple[float, float]:
        if isinstance(self.figure, Figure):
            return self.figure.width, self.figure.height
        width, height = self.figure.get_size_inches()
        return float(width), float(height)

    def canvas(self) -> "Canvas":
        with house_style(_installed_fonts()):
            canvas = self._drawn()
        # Without pyplot, a notebook would show only the figure's size.
        vars(canvas)["_repr_png_"] = partial(_png, canvas, 100)
        return canvas

    def _drawn(self) -> "Canvas":
        if not isinstance(self.figure, Figure):
            return self.figure
        canvas = blank_canvas(*self.inches)
        self.figure.draw(canvas)
        return canvas

    @cached_property
    def svg(self) -> bytes:
        saved = io.StringIO()
        with stage("Drawing figures"), house_style():
            blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
            canvas = self._drawn()
            if canvas is self.figure:
                canvas.savefig(saved, format="svg", dpi=SCREEN_DPI, metadata=blank)
            else:  # savefig draws twice, to hand a figure back as it was, which ours do not need
                from matplotlib.backends.backend_svg import FigureCanvasSVG

                canvas.dpi = SCREEN_DPI
                FigureCanvasSVG(canvas).print_svg(saved, metadata=blank)  # type: ignore[no-untyped-call]
        drawing = saved.getvalue()
        drawing = drawing[drawing.index("<svg") :]
        drawing = re.sub(f"(style=\"[^\"]*)'{MEASURED_FONT}'", rf"\1{SHOWN_FONTS}", drawing)
        return re.sub(r" ?\n *", "\n", drawing).encode()

    @cached_property
    def png(self) -> bytes:
        with stage("Drawing figures"), house_style(_installed_fonts()):
            return _png(self._drawn(), PRINT_DPI)


def _png(canvas: "Canvas", dpi: int) -> bytes:
    saved = io.BytesIO()
    canvas.savefig(saved, format="png", dpi=dpi, metadata={"Software": None})
    return saved.getvalue()
