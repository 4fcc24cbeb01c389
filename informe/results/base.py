"""What every part of the results has in common."""

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    """Immutable, and never NaN or infinite: an undefined figure is None."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)
