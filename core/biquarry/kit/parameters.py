"""Types of parameter that many miners have."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, Field

Item = TypeVar("Item")


def _listed(given: Any) -> Any:
    if isinstance(given, str):
        return [word.strip() for word in given.split(",")]
    return [given] if isinstance(given, int | float) else given


Listed = Annotated[list[Item], BeforeValidator(_listed)]
"""A list that may also be given as one number, or as text with commas on the command line.

Examples
--------
>>> from pydantic import TypeAdapter
>>> from biquarry import kit
>>> TypeAdapter(kit.Listed[float]).validate_python("1, 2.5")
[1.0, 2.5]
"""

CountOrAuto = Annotated[int, Field(ge=1)] | Literal["auto"]
"""A whole number of at least 1, or "auto" to let the miner choose.

Examples
--------
>>> from pydantic import TypeAdapter
>>> from biquarry import kit
>>> [TypeAdapter(kit.CountOrAuto).validate_python(given) for given in ("3", "auto")]
[3, 'auto']
"""

BoundOrAuto = Annotated[float, Field(ge=0)] | Literal["auto"]
"""A number of at least 0, or "auto" to let the miner choose.

Examples
--------
>>> from pydantic import TypeAdapter
>>> from biquarry import kit
>>> TypeAdapter(kit.BoundOrAuto).validate_python("0.5")
0.5
"""

MaxOverlap = Annotated[
    float,
    Field(ge=0, le=1, description="The share of the smaller pattern that two may have in common."),
]
"""A share from 0 to 1, with its description, to pass to `top` or `best_distinct`.

Examples
--------
>>> from pydantic import TypeAdapter
>>> from biquarry import kit
>>> TypeAdapter(kit.MaxOverlap).validate_python("0.25")
0.25
"""
