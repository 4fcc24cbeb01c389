"""An empty signature field over each signer's box, which any signing program can fill."""

from collections.abc import Sequence
from typing import Any

_POINTS_PER_PIXEL = 0.75
_PRINTED = 4


def field_name(k: int) -> str:
    """Also the id of its box in signatures.html."""
    return f"firma-{k + 1}"


def add_signature_fields(signers: Sequence[str], document: Any, pdf: Any) -> None:
    """A finisher for WeasyPrint: `document` has the pages as laid out, and `pdf` their objects."""
    from pydyf import Array, Dictionary, Stream, String

    fields = Array()
    for page, reference in zip(document.pages, pdf.page_references, strict=True):
        sheet = pdf.objects[int(reference.split()[0])]
        for k, role in enumerate(signers):
            if field_name(k) not in page.anchors:
                continue
            left, top, right, bottom = (_POINTS_PER_PIXEL * edge for edge in page.anchors[field_name(k)])
            height = _POINTS_PER_PIXEL * page.height
            # PDF/A wants an appearance for every field, even a blank one.
            blank = Stream(
                extra={
                    "Type": "/XObject",
                    "Subtype": "/Form",
                    "BBox": Array([0, 0, right - left, bottom - top]),
                }
            )
            pdf.add_object(blank)
            field = Dictionary(
                {
                    "Type": "/Annot",
                    "Subtype": "/Widget",
                    "FT": "/Sig",
                    "T": String(field_name(k)),
                    "TU": String(role),
                    "F": _PRINTED,
                    "P": reference,
                    "Rect": Array([left, height - bottom, right, height - top]),
                    "AP": Dictionary({"N": blank.reference}),
                }
            )
            pdf.add_object(field)
            sheet.setdefault("Annots", Array()).append(field.reference)
            fields.append(field.reference)
    if fields:
        form = Dictionary({"Fields": fields})
        pdf.add_object(form)
        pdf.catalog["AcroForm"] = form.reference
