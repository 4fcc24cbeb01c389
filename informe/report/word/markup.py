"""WordprocessingML elements. Word refuses children out of the schema's order, so callers give them in it."""

import re
from typing import Any, TypeAlias

from bs4 import Tag
from docx.oxml.ns import nsmap, qn
from docx.oxml.parser import OxmlElement
from PIL import ImageColor

Element: TypeAlias = Any  # lxml has no annotations

# Declared, or the prefix of a relationship would depend on which libraries were imported before.
_PREFIXES = {prefix: nsmap[prefix] for prefix in ("w", "r")}
_REFUSED_BY_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def w(tag: str, *children: Element | None, **attributes: object) -> Element:
    """A child that is None is left out."""
    element = OxmlElement(
        f"w:{tag}", {qn(f"w:{key}"): str(value) for key, value in attributes.items()}, _PREFIXES
    )
    element.extend(child for child in children if child is not None)
    return element


def flag(tag: str, is_set: bool) -> Element | None:
    return w(tag) if is_set else None


def setting(tag: str, value: object) -> Element | None:
    return None if value is None else w(tag, val=value)


def storable(text: str) -> str:
    """With the replacement character for each one that XML cannot hold."""
    return _REFUSED_BY_XML.sub("\ufffd", text)


def literal(text: str, tag: str = "t") -> Element:
    element = w(tag)
    element.text = storable(text)
    element.set(qn("xml:space"), "preserve")
    return element


def field_start(code: str) -> list[Element]:
    """What follows, up to `field_end`, is the field's value until Word works it out again."""
    parts = (
        w("fldChar", fldCharType="begin"),
        literal(f" {code} ", "instrText"),
        w("fldChar", fldCharType="separate"),
    )
    return [w("r", part) for part in parts]


def field_end() -> Element:
    return w("r", w("fldChar", fldCharType="end"))


# MERGED: Which of Word's styles an element of the page takes, and the colours that it carries itself.

_BUILT_IN = {
    "h1": "Title",
    "h2": "Heading1",
    "h3": "Heading2",
    "h4": "Heading3",
    "h5": "Heading3",
    "h6": "Heading3",
    "caption": "Caption",
    "figcaption": "Caption",
}


class Styles:
    """Those of templates/word/styles.xml, which says how they are named."""

    def __init__(self, sheet: Element) -> None:
        styles = {style.get(qn("w:styleId")): style for style in sheet.findall(qn("w:style"))}
        self._known = set(styles)
        self.bold = {name for name, style in styles.items() if style.xpath("w:rPr/w:b")}

    def of_paragraph(self, tag: Tag) -> str | None:
        return self._named("p", tag) or _BUILT_IN.get(tag.name)

    def of_words(self, tag: Tag) -> str | None:
        return self._named("r", tag)

    def of_table(self, tag: Tag) -> str | None:
        return self._named("t", tag)

    def _named(self, kind: str, tag: Tag) -> str | None:
        names = (f"{kind}-{name}" for name in (*reversed(classes(tag)), tag.name))
        return next((name for name in names if name in self._known), None)


def classes(tag: Tag) -> list[str]:
    return list(tag.get_attribute_list("class"))


def declared(tag: Tag, name: str) -> str | None:
    """A property in the element's own `style`."""
    found = re.search(rf"(?:^|;)\s*{name}\s*:([^;]+)", str(tag.get("style", "")))
    return found[1].strip() if found else None


def share_of_width(tag: Tag) -> float | None:
    found = re.fullmatch(r"(\d+(?:\.\d+)?)%", declared(tag, "width") or "")
    return float(found[1]) / 100 if found else None


def colour(tag: Tag, name: str) -> str | None:
    """As RRGGBB. Word has no transparency, so a translucent colour is given as it looks on white."""
    value, opacity = declared(tag, name) or "", 1.0
    if translucent := re.fullmatch(r"rgba\((.*),\s*(0|1|[01]?\.\d+)\)", value):
        value, opacity = f"rgb({translucent[1]})", min(1.0, float(translucent[2]))
    try:
        channels = ImageColor.getrgb(value)[:3]
    except ValueError:  # none, or one that only a browser can work out
        return None
    return bytes(round(255 - opacity * (255 - channel)) for channel in channels).hex().upper()
