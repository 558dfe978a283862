"""Keep a committed figure's bytes when drawing it again changes nothing but rounding."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import numpy as np

from tailaudit.base.storage import replacing

# Another processor shades a handful of pixels one level of 255 differently. A changed digit or a
# moved marker changes some by far more levels, and a changed colour changes far more pixels.
_MOST_PIXELS, _MOST_LEVELS = 50, 4


@contextmanager
def kept_if_same(png: Path) -> Iterator[None]:
    """Put the earlier file back if the block replaces it with the same picture."""
    earlier = png.read_bytes() if png.is_file() else None
    yield
    if earlier and _same_picture(earlier, png.read_bytes()):
        with replacing(png) as scratch:
            scratch.write_bytes(earlier)


def _same_picture(earlier: bytes, new: bytes) -> bool:
    from PIL import Image, ImageChops

    if earlier == new:
        return True
    try:
        before, after = (Image.open(BytesIO(png)).convert("RGBA") for png in (earlier, new))
    except (OSError, SyntaxError, ValueError):  # The earlier file is damaged.
        return False
    if (before.size, before.info.get("Software")) != (after.size, after.info.get("Software")):
        return False
    levels = np.asarray(ImageChops.difference(before, after))
    return bool(levels.max() <= _MOST_LEVELS and levels.any(axis=-1).sum() <= _MOST_PIXELS)
