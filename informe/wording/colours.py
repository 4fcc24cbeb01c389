"""An organisation's colour, made fit for text."""

_LEAST_CONTRAST = 5.2  # on white; WCAG asks for 4.5, and the boxes are a little darker than the page


def legible(colour: str) -> str:
    """`#rrggbb`, darkened as far as it takes."""
    channels = [float(byte) for byte in bytes.fromhex(colour[1:])]
    while 1.05 / (_luminance(channels) + 0.05) < _LEAST_CONTRAST:
        channels = [0.95 * channel for channel in channels]
    return "#" + bytes(map(int, channels)).hex()


def _luminance(channels: list[float]) -> float:
    linear = (c / 255 / 12.92 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in channels)
    return float(sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True)))
