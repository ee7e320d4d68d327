"""Redrawing an uploaded picture, so that nothing of the file is kept but its pixels."""

import io
import struct

from PIL import Image, ImageOps

from muster.errors import MusterError

FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
MOST_PIXELS = 25_000_000


def as_small_png(content: bytes, size: tuple[int, int]) -> bytes:
    """Return the picture as a PNG that fits in `size`. An animation gives its first frame."""
    too_large = MusterError(f"That picture is too large: the limit is {MOST_PIXELS:,} pixels.", field="file")
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as original:
            if original.width * original.height > MOST_PIXELS:
                raise too_large
            picture = ImageOps.exif_transpose(original)
            if picture.mode == "I;16":  # Converting would turn every grey above 255 of 65,535 into white.
                picture = picture.point(lambda level: level / 256)
            picture = picture.convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError, TypeError, struct.error):
        raise MusterError("That is not a whole PNG, JPEG, GIF or WebP picture.", field="file") from None
    picture.thumbnail(size)
    picture.info.clear()
    png = io.BytesIO()
    picture.save(png, "PNG")
    return png.getvalue()
