"""How a step of a run ended."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from biquarry.harness.planning.experiment import Limits
from biquarry.io import store


@dataclass(frozen=True)
class Outcome:
    """The status of a step, what it cost and what it produced."""

    status: str
    message: str = ""
    values: Mapping[str, float] = field(default_factory=dict)
    """The columns that the step adds to the run's row."""
    seconds: float | None = None
    peak_mb: float | None = None
    warnings: list[str] = field(default_factory=list)
    result: store.Packed | None = None
    stamp: str = ""
    """A hash of the stored result, which ties cached scores to the files that were scored."""
    size: int = 0
    """The bytes of the stored result's tables, by which a damaged one is noticed at a glance."""
    code: str = ""
    """The hash of the code that the worker has for the step."""

    def under(self, limits: Limits) -> Self:
        """This outcome, or a `memory` or `timeout` outcome if it exceeds one of the limits."""
        if limits.memory and (self.peak_mb or 0) * 1e6 > limits.memory:
            status, limit = "memory", limits.memory.human_readable(decimal=True)
        elif limits.seconds and (self.seconds or 0) > limits.seconds:
            status, limit = "timeout", f"{limits.seconds:g} s"
        else:
            return self
        message = f"It went over the limit of {limit}."
        return replace(self, status=status, message=message, values={}, result=None)
