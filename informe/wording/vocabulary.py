"""The reader's own words for cases and errors, which agree in gender and number."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Noun(BaseModel):
    """A noun, with any adjectives. The keys are Spanish because users write them."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True)

    one: str = Field(alias="singular", min_length=1, max_length=60)
    many: str = Field(alias="plural", min_length=1, max_length=60)
    gender: Literal["m", "f"] = Field(alias="genero")

    def of(self, count: float) -> str:
        return self.one if count == 1 else self.many

    def agreeing(self, masculine: str, feminine: str) -> str:
        return masculine if self.gender == "m" else feminine

    @property
    def o(self) -> str:
        """The ending of an adjective that goes with it."""
        return self.agreeing("o", "a")

    @property
    def a(self) -> str:
        return f"{self.agreeing('un', 'una')} {self.one}"

    @property
    def no(self) -> str:
        return f"{self.agreeing('ningún', 'ninguna')} {self.one}"

    @property
    def the(self) -> str:
        return f"l{self.o}s {self.many}"

    @property
    def all(self) -> str:
        return f"tod{self.o}s {self.the}"


class Vocabulary(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True)

    case: Noun = Field(alias="caso")
    positive: Noun = Field(alias="positivo")
    tp: Noun = Field(alias="verdadero_positivo")
    fn: Noun = Field(alias="falso_negativo")
    fp: Noun = Field(alias="falso_positivo")
    tn: Noun = Field(alias="verdadero_negativo")


@cache
def built_in(name: str = "general") -> Vocabulary:
    text = (files("informe.templates") / "contexts" / f"{name}.toml").read_text(encoding="utf-8")
    return Vocabulary.model_validate(tomllib.loads(text))
