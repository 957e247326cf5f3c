"""A slim copy of matplotlib's font.

Every PDF embeds a subset of its font, and cutting that from the 6,000 glyphs of DejaVu Sans takes
longer than drawing the figure. Characters that the copy lacks still come from the original.
"""

from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager

from lrdbench.store.files import atomic

_ORIGINAL = "DejaVu Sans"
_FAMILY = "lrdbench Sans"
_CHARACTERS = [*range(0x20, 0x7F), *range(0xA0, 0x100), 0x2013, 0x2020, 0x2026, 0x2212]
# The font's names: family, unique, full, PostScript and preferred family.
_NAME_IDS = (1, 3, 4, 6, 16)


@cache
def families() -> list[str]:
    """For ``font.family``. The copy is made once, in matplotlib's cache folder."""
    path = Path(matplotlib.get_cachedir(), f"lrdbench-sans-{matplotlib.__version__}.ttf")
    if not path.exists():
        _write_copy(path)
    font_manager.fontManager.addfont(path)
    return [_FAMILY, _ORIGINAL]


def _write_copy(path: Path) -> None:
    from fontTools import subset

    options = subset.Options(legacy_kern=True, notdef_outline=True, name_IDs=["*"])
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM"]
    original = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    with subset.load_font(original, options) as font:
        subsetter = subset.Subsetter(options)
        subsetter.populate(unicodes=_CHARACTERS)
        subsetter.subset(font)
        for record in font["name"].names:
            if record.nameID in _NAME_IDS:
                record.string = _FAMILY.replace(" ", "") if record.nameID == 6 else _FAMILY
        with atomic(path) as partial:
            font.save(partial)
