"""The page as a tree of lxml elements, for the steps that read or change it after the templates."""

import re
from typing import Any, TypeAlias

import lxml.html

Element: TypeAlias = Any  # lxml has no annotations

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# An HTML parser puts every name in lower case, and an SVG renderer would then not know these.
_CAMEL_CASE = """clipPath clipPathUnits gradientTransform gradientUnits linearGradient markerHeight
    markerUnits markerWidth maskContentUnits maskUnits pathLength patternContentUnits patternTransform
    patternUnits preserveAspectRatio radialGradient refX refY spreadMethod startOffset textLength textPath
    viewBox"""
_SVG_NAMES = {name.lower(): name for name in _CAMEL_CASE.split()}


def parse_html(markup: str) -> Element:
    """Parse a document or a part of its body, and return the <html> element. SVG's names keep their case."""
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)  # a logo is one very long attribute
    root = lxml.html.document_fromstring(markup.encode(errors="replace"), parser)
    for element in root.xpath("//svg/descendant-or-self::*"):
        element.tag = _SVG_NAMES.get(element.tag, element.tag)
        for name in sorted(_SVG_NAMES.keys() & element.keys()):
            element.set(_SVG_NAMES[name], element.attrib.pop(name))
    return root


def serialise(element: Element, method: str = "html") -> str:
    """Write an element as HTML or as XML, without the text that follows it."""
    return str(lxml.html.tostring(element, method=method, encoding="unicode", with_tail=False))


def xml_safe(text: str) -> str:
    """Put the replacement character in place of each one that XML cannot hold."""
    return _NOT_IN_XML.sub("\ufffd", text)


def parse_style(style: str) -> dict[str, str]:
    """Return the properties of a `style` attribute, by name."""
    declarations = (declaration.partition(":") for declaration in style.split(";"))
    return {name.strip(): value.strip() for name, colon, value in declarations if colon}
