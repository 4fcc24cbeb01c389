"""What a signer forbids later signers to do: a certification (DocMDP) or a lock on fields (FieldMDP).

See ISO 32000-2, 12.7.5.5 and 12.8.2. No lock forbids a document timestamp or validation data.
"""

from typing import Any

from informe.files.pdf import entry
from informe.records import Record

_NO_CHANGES = 1  # the strictest value of the permissions, /P. The others allow signing


class Lock(Record):
    """The limits that one signature sets on those that follow it."""

    is_total: bool  # nothing may change
    is_certification: bool  # no new field may show on a page
    field_locks: tuple[Any, ...]  # pyHanko's FieldMDPSpec

    def forbids(self, field: str, is_new_stamp: bool = False) -> bool:
        """Tell whether signing a field breaks the lock. `is_new_stamp` says that it is new and visible."""
        if self.is_total or (self.is_certification and is_new_stamp):
            return True
        return any(each.is_locked(field) for each in self.field_locks)


def lock_of(field: Any) -> Lock:
    """Read the lock of a signed field. Programs write it in the field, in its signature or in both."""
    from pyhanko.sign.fields import FieldMDPSpec

    references = [each.get_object() for each in entry(field["/V"], "/Reference", [])]
    certifications, field_locks = (
        [entry(each, "/TransformParams", {}) for each in references if each["/TransformMethod"] == method]
        for method in ("/DocMDP", "/FieldMDP")
    )
    field_locks.append(entry(field, "/Lock", {}))
    return Lock(
        is_total=any(entry(each, "/P") == _NO_CHANGES for each in certifications + field_locks),
        is_certification=bool(certifications),
        field_locks=tuple(FieldMDPSpec.from_pdf_object(each) for each in field_locks if "/Action" in each),
    )
