"""A requester's accent colour, made as much darker or lighter as reading needs."""

import colorsys

# WCAG asks for 4.5. The margin covers rounding, and tinted backgrounds.
LEAST_CONTRAST = 5
LIGHTNESS_STEP = 0.01
# Of the backgrounds in muster.css, these leave the least contrast.
LIGHT_BACKGROUND, DARK_BACKGROUND = "#f6f7f9", "#181d27"


def legible_on(background: str, accent: str) -> str:
    """Return the nearest colour of the accent's hue that can be read on the background, and it on that."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*_channels(accent))
    step = -LIGHTNESS_STEP if _luminance(background) > 0.5 else LIGHTNESS_STEP
    while contrast(accent, background) < LEAST_CONTRAST:
        lightness += step
        channels = colorsys.hls_to_rgb(hue, min(max(lightness, 0), 1), saturation)
        accent = "#" + bytes(round(255 * each) for each in channels).hex()
    return accent


def contrast(one: str, other: str) -> float:
    """Return WCAG's contrast ratio, from 1 to 21."""
    darker, lighter = sorted([_luminance(one), _luminance(other)])
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: str) -> float:
    red, green, blue = (
        each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in _channels(colour)
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _channels(colour: str) -> list[float]:
    return [each / 255 for each in bytes.fromhex(colour.removeprefix("#"))]
