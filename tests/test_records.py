"""A record behaves as the standard library's frozen dataclass does."""

import pickle
from dataclasses import FrozenInstanceError, dataclass, field, replace
from functools import cached_property
from itertools import product

import pytest

from informe.records import Record


class Shared(Record):
    name: str
    size: int = 1
    note: str = field(default="", compare=False)
    secret: str = field(default="", repr=False)

    @cached_property
    def double(self):
        return 2 * self.size


@dataclass(frozen=True)
class Standard:
    name: str
    size: int = 1
    note: str = field(default="", compare=False)
    secret: str = field(default="", repr=False)


class Unique(Record, eq=False):
    values: list


VALUES = list(product("ab", (1, 2), ("", "x"), ("", "y")))


def test_equality_hash_and_text_are_those_of_a_frozen_dataclass():
    for one, other in product(VALUES, repeat=2):
        assert (Shared(*one) == Shared(*other)) == (Standard(*one) == Standard(*other))
        assert hash(Shared(*one)) == hash(Standard(*one))
        assert repr(Shared(*one)) == repr(Standard(*one)).replace("Standard", "Shared")
    assert Shared("a") != Standard("a")


@pytest.mark.parametrize("name", ["name", "size", "double", "other"])
def test_no_attribute_can_be_set_or_deleted(name):
    with pytest.raises(FrozenInstanceError):
        setattr(Shared("a"), name, 3)
    with pytest.raises(FrozenInstanceError):
        delattr(Shared("a"), name)


def test_a_changed_copy_does_not_keep_what_was_cached():
    record = Shared("a", 2)
    assert record.double == 4
    assert replace(record, size=5).double == 10


def test_a_record_reaches_another_process_whole():
    assert pickle.loads(pickle.dumps(Shared("a", 2, secret="y"))) == Shared("a", 2, secret="y")


def test_a_record_declared_without_equality_is_equal_only_to_itself():
    one, other = Unique([1]), Unique([1])
    assert one != other
    assert len({one, other, one}) == 2
