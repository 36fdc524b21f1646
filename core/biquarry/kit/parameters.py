"""Types of parameter that many miners have."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, Field

Item = TypeVar("Item")


def _listed(given: Any) -> Any:
    if isinstance(given, str):
        return [word.strip() for word in given.split(",")]
    return [given] if isinstance(given, int | float) else given


Listed = Annotated[list[Item], BeforeValidator(_listed)]
"""A list that may also be one number, or text with commas as on the command line."""
CountOrAuto = Annotated[int, Field(ge=1)] | Literal["auto"]
BoundOrAuto = Annotated[float, Field(ge=0)] | Literal["auto"]
MaxOverlap = Annotated[
    float, Field(ge=0, le=1, description="The share of the smaller's cells that two may share.")
]
