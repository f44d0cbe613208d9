"""Validated settings. One declaration gives the checks, the page's controls, `--set` and the reference."""

import reprlib
from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from driftbloom.errors import BadInput, unknown

MIN_SIDE, MAX_SIDE = 8, 8192
MAX_SEED = 2**32 - 1
LAST_GENERATION = 2**31 - 1


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _plain(cls, value: Any, info: ValidationInfo) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, bool) and cls.model_fields[str(info.field_name)].annotation is not bool:
            raise ValueError("a switch is not a number")
        return value

    @classmethod
    def allowed(cls, name: str) -> str:
        """The values that a setting takes, in words."""
        schema = cls.model_json_schema()["properties"][name]
        if "enum" in schema:
            return " or ".join(f"'{choice}'" for choice in schema["enum"])
        if schema["type"] == "boolean":
            return "true or false"
        kind = "a whole number" if schema["type"] == "integer" else "a number"
        return f"{kind} from {schema['minimum']} to {schema['maximum']}"

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Validate a complete set of values, or raise `BadInput` about the first that is wrong."""
        for name in values:
            if name not in cls.model_fields:
                raise unknown("setting", name, cls.model_fields)
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            raise BadInput(f"{name} must be {cls.allowed(name)}, not {reprlib.repr(values.get(name))}.") from None

    def changed(self, changes: Mapping[str, Any]) -> Self:
        return self.of({**vars(self), **changes})


class Layout(Settings):
    """The `[world]` table of a scenario."""

    width: int = Field(ge=MIN_SIDE, le=MAX_SIDE, title="Width", description="Sites from west to east.")
    height: int = Field(ge=MIN_SIDE, le=MAX_SIDE, title="Height", description="Sites from north to south.")
    edges: Literal["wrap", "bounded"] = Field(
        title="Edges", description="Wrap joins opposite sides. Bounded has nothing outside."
    )
    field: Literal["soup", "disc", "ring", "empty", "pattern"] = Field(
        title="Field", description="The shape in which life starts."
    )
    density: float = Field(ge=0, le=1, title="Density", description="The share of that shape that starts alive.")
    field_seed: int = Field(ge=0, le=MAX_SEED, title="Field seed", description="Chooses which sites start alive.")
    heading_seed: int = Field(ge=0, le=MAX_SEED, title="Heading seed", description="Chooses the traits of new life.")

    @property
    def wrap(self) -> bool:
        return self.edges == "wrap"
