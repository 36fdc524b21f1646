"""How a result was made, as a paragraph for a paper's methods section."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from biquarry.model.evaluation import Evaluation
from biquarry.plugin.base import Plugin
from biquarry.plugin.registry import registry

_LIBRARIES = {"numpy": "NumPy", "scipy": "SciPy", "numba": "Numba"}


def of_result(
    about: Mapping[str, Any], shape: Sequence[int], evaluations: Sequence[Evaluation]
) -> str:
    asked, used = about["requested"], about["params"]
    chosen = {name: value for name, value in used.items() if value != asked.get(name)}
    sentences = [
        *_beginning(about, shape),
        f"Patterns were mined with {_called('miner', about['miner'], asked)}, with the random seed "
        f"{about['seed']}.",
        f"From the data, it chose {in_words(chosen)}." * bool(chosen),
    ]
    for evaluation in evaluations:
        name, params = evaluation.evaluator, evaluation.params
        sentences += [f"They were judged by {_called('evaluator', name, params)}."]
        sentences += [_how("evaluator", name)]
    return " ".join(filter(None, sentences))


def of_analysis(about: Mapping[str, Any], notes: Sequence[str]) -> str:
    """The analysis's own notes, which follow those of the preparation, say what it did."""
    name = about["analysis"]
    called = f"The analysis was {_called('analysis', name, about['params'])}."
    record = about["preparation"]
    own = notes[notes.index(record["summary"]) + 1 + len(record["warnings"]) :]
    return " ".join([*_beginning(about, None), called, *own])


def in_words(value: Any) -> str:
    """Parameters as text. A report is passed on, so a file is named without its folder."""
    if isinstance(value, Mapping):
        parts = [
            f"{k} = {in_words(v)}" for k, v in value.items() if k != "name" and v not in (None, "")
        ]
        if "name" in value:
            return f"{value['name']}{f' ({listed(parts)})' * bool(parts)}".strip()
        return listed(parts)
    if isinstance(value, list | tuple):
        return ", ".join(map(in_words, value)) or "none"
    if isinstance(value, str) and Path(value).is_absolute():
        return Path(value).name
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _beginning(about: Mapping[str, Any], shape: Sequence[int] | None) -> Iterator[str]:
    versions, record = dict(about["versions"]), about["preparation"]
    size = f" of {shape[0]:,} genes and {shape[1]:,} conditions" if shape else ""
    own = versions.pop("biquarry")
    libraries = [f"{_LIBRARIES.get(name, name)} {number}" for name, number in versions.items()]
    yield f"The matrix{size} was analysed with biquarry {own}, on {listed(libraries)}."
    scale = f"{record.get('scale')}{' of single cells' * bool(record.get('single_cells'))}"
    if record["transform"] == "auto":
        yield f"Its values were taken to be {scale}."
    if record["steps"]:
        done = record["summary"].partition(": ")[2].removesuffix(".")
        yield f"The preparation {listed(done.split(', '))}."
    elif shape:
        yield "They were used as they are."


def _called(kind: str, name: str, params: Mapping[str, Any]) -> str:
    """A method with its paper, and those parameters that differ from its defaults."""
    known = _known(kind, name)
    usual = known().params() if known and known.has_defaults() else {}
    changed = {key: value for key, value in params.items() if value != usual.get(key)}
    paper = f" ({known.paper})" if known and known.paper else ""
    others = f" but for {in_words(changed)}" * bool(changed)
    return f"the method “{name}”{paper}, at its defaults{others}"


def _how(kind: str, name: str) -> str:
    known = _known(kind, name)
    details = known.description().partition("\n\n")[2] if known else ""
    return details.partition("\n\n")[0].replace("\n", " ")


def _known(kind: str, name: str) -> type[Plugin] | None:
    return registry().classes[kind].get(name)
