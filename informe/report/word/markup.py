"""WordprocessingML elements, and the Word styles and colours that the page's elements take.

Word refuses children that are out of the schema's order, so callers give them in that order.
"""

import re

from bs4 import Tag
from docx.oxml.ns import nsmap, qn
from docx.oxml.parser import OxmlElement
from PIL import ImageColor

from informe.report.dom import Element, parse_style, xml_safe

# Declared, or the prefix of a relationship would depend on which libraries were imported before.
_PREFIXES = {prefix: nsmap[prefix] for prefix in ("w", "r")}
_BUILT_IN = {
    "h1": "Title",
    "h2": "Heading1",
    "h3": "Heading2",
    **dict.fromkeys(("h4", "h5", "h6"), "Heading3"),
    **dict.fromkeys(("caption", "figcaption"), "Caption"),
}


def w(tag: str, *children: Element | None, **attributes: object) -> Element:
    """Make an element in Word's namespace. A child that is None is left out."""
    qualified = {qn(f"w:{key}"): str(value) for key, value in attributes.items()}
    element = OxmlElement(f"w:{tag}", qualified, _PREFIXES)
    element.extend(child for child in children if child is not None)
    return element


def flag(tag: str, is_set: bool) -> Element | None:
    """Make the empty element that turns a property on, or return None to leave it off."""
    return w(tag) if is_set else None


def setting(tag: str, value: object) -> Element | None:
    """Make the element that gives a property its value, or return None if it has none."""
    return None if value is None else w(tag, val=value)


def text_element(text: str, tag: str = "t") -> Element:
    """Make an element that holds a text, with its spaces preserved."""
    element = w(tag)
    element.text = xml_safe(text)
    element.set(qn("xml:space"), "preserve")
    return element


def field_start(code: str) -> list[Element]:
    """Make the runs that open a field. What follows is its value, until Word computes it again."""
    parts = (
        w("fldChar", fldCharType="begin"),
        text_element(f" {code} ", "instrText"),
        w("fldChar", fldCharType="separate"),
    )
    return [w("r", part) for part in parts]


def field_end() -> Element:
    """Make the run that closes a field."""
    return w("r", w("fldChar", fldCharType="end"))


class WordStyles:
    """The styles of templates/word/styles.xml, which explains how an element of the page finds its own."""

    def __init__(self, sheet: Element) -> None:
        styles = {style.get(qn("w:styleId")): style for style in sheet.findall(qn("w:style"))}
        self._known = set(styles)
        self.bold = {name for name, style in styles.items() if style.xpath("w:rPr/w:b")}

    def for_paragraph(self, tag: Tag) -> str | None:
        """Return the id of an element's paragraph style, if it has one."""
        return self._find("p", tag) or _BUILT_IN.get(tag.name)

    def for_run(self, tag: Tag) -> str | None:
        """Return the id of an element's character style, if it has one."""
        return self._find("r", tag)

    def for_table(self, tag: Tag) -> str | None:
        """Return the id of an element's table style, if it has one."""
        return self._find("t", tag)

    def _find(self, kind: str, tag: Tag) -> str | None:
        names = (f"{kind}-{name}" for name in (*reversed(classes(tag)), tag.name))
        return next((name for name in names if name in self._known), None)


def classes(tag: Tag) -> list[str]:
    """Return an element's CSS classes."""
    return list(tag.get_attribute_list("class"))


def css_property(tag: Tag, name: str) -> str | None:
    """Return a property of the element's own `style` attribute, if it is there."""
    return parse_style(str(tag.get("style", ""))).get(name)


def share_of_width(tag: Tag) -> float | None:
    """Return an element's width as a fraction of its parent's, if its style gives a percentage."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?)%", css_property(tag, "width") or "")
    return float(match[1]) / 100 if match else None


def colour(tag: Tag, name: str) -> str | None:
    """Return a colour property as RRGGBB. Word has no transparency, so it is blended with white."""
    value, opacity = css_property(tag, name) or "", 1.0
    if translucent := re.fullmatch(r"rgba\((.*),\s*(0|1|[01]?\.\d+)\)", value):
        value, opacity = f"rgb({translucent[1]})", min(1.0, float(translucent[2]))
    try:
        channels = ImageColor.getrgb(value)[:3]
    except ValueError:  # none, or one that only a browser can work out
        return None
    return bytes(round(255 - opacity * (255 - channel)) for channel in channels).hex().upper()
