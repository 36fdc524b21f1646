"""How to prepare data: the same options in Python, on the command line and in an experiment."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field

from biquarry.api import defaults
from biquarry.kit.parameters import Listed
from biquarry.model.errors import InputError, suggestion
from biquarry.plugin.interfaces import Transform
from biquarry.plugin.registry import registry
from biquarry.plugin.settings import Settings

Steps = str | Transform | Sequence[str | Transform | Mapping[str, Any]]
GivenScale = Literal["auto", "counts", "intensities", "log", "ratios"]


class PreparationOptions(Settings):
    """What the user asks of the preparation."""

    transform: Any = Field(
        default="auto", description="auto, none, or steps with commas between them or as a list."
    )
    top_genes: int | None = Field(
        default=None, ge=1, description="Keep only this many of the most variable genes."
    )
    scale: GivenScale = Field(default="auto", description="Overrule the recognised scale.")
    adjust_for: Listed[str] = Field(
        default=[], description="Columns of the sample sheet whose effect is removed."
    )

    @classmethod
    def of(cls, **given: Any) -> Self:
        """Check the options. None stands for an option's default."""
        return cls.parse({k: v for k, v in given.items() if v is not None}, "Preparation")

    @property
    def is_automatic(self) -> bool:
        return isinstance(self.transform, str) and self.transform == "auto"

    def named_steps(self, base: Path | None = None) -> list[Transform]:
        """The steps that `transform` names. auto names none. Paths are relative to `base`."""
        if self.is_automatic:
            return []
        given = self.transform
        if isinstance(given, str):
            given = [word.strip() for word in given.split(",")]
        listed = given if isinstance(given, list | tuple) else [given]
        steps = [step for item in listed for step in _steps(item, base)]
        names = [step.name for step in steps]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InputError(f"The transform has the step {repeated[0]!r} twice.")
        return steps

    def as_json(self, base: Path | None = None) -> dict[str, Any]:
        """The options in JSON's types, with every parameter of a list of steps."""
        steps = self.transform
        if not isinstance(steps, str):
            steps = [{"name": step.name, **step.params()} for step in self.named_steps(base)]
        own = {name: getattr(self, name) for name in PreparationOptions.model_fields}
        return own | {"transform": steps}

    def record(self) -> dict[str, Any]:
        """The options as a result stores them, beside the `scale` that was used."""
        given = self.as_json()
        return {"requested_scale": given.pop("scale"), **given}


AS_THEY_ARE = PreparationOptions.model_construct(transform="none")


def _steps(item: object, base: Path | None) -> list[Transform]:
    if isinstance(item, Transform):
        return [item]
    params = dict(item) if isinstance(item, Mapping) else {"name": item}
    name, known = str(params.pop("name", "")), registry().classes[Transform.kind]
    if name not in known and name not in defaults.SHORTHANDS:
        choices = suggestion(name, [*known, *defaults.SHORTHANDS])
        raise InputError(f"The transform has an unknown step {name!r}. {choices}")
    names = defaults.SHORTHANDS.get(name, [name])
    return [registry().create(Transform, each, params, base) for each in names]
