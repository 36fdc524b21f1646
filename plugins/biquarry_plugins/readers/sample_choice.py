"""Choosing the samples' files among all that a folder holds."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from biquarry import InputError, ReadOptions, examples
from biquarry_plugins.readers.folders import files_in, natural_order
from biquarry_plugins.readers.quantifiers import Layout, Program, layout_of

_FAR_SMALLER = 20  # times, as a sample sheet is than a sample's counts
_QUANTITY = re.compile(r"count|[fr]pkm|[ct]pm", re.IGNORECASE)


def samples_in(folder: Path, options: ReadOptions) -> tuple[dict[Path, Layout], list[str]]:
    """The samples' files, all of one kind, and a note on what might be a sample and is left out."""
    named = sorted({*_matches(folder, options.files)}, key=natural_order)
    joined = options.samples, options.gene_info, options.tx2gene
    listed = (file for each in named or [folder] for file in files_in(each))
    files = [file for file in dict.fromkeys(listed) if file.resolve() not in joined]
    kinds: defaultdict[Program, dict[Path, Layout]] = defaultdict(dict)
    for file in files:
        if layout := layout_of(file, options.encoding):
            kinds[layout.program][file] = layout
    program = _program(kinds)
    chosen = _of_one_kind(kinds[program], bool(options.tx2gene))
    forms = {_form(file) for file in chosen}
    others = [file for file in files if file not in kinds[program]]
    for file in others:
        if file in named or _form(file) in forms:
            raise InputError(f"{file} is empty or damaged: the other files are of {program.name}.")
    if len(chosen) < 2:
        raise InputError(f"It holds one sample, {min(chosen)}. Give the folder that holds all.")
    tops = {file.relative_to(folder).parts[0] for file in kinds[program]}
    if all((folder / top).is_dir() for top in tops):
        left = [f for f in sorted(folder.iterdir()) if f.is_dir() and not named]
    else:
        suffixes = {file.suffix for file in chosen}
        left = [f for f in files if f.parent == folder and f.suffix in suffixes]
        tops = {file.name for file in kinds[program] if file in chosen or program.is_known}
    names = [file.name for file in left if file.name not in tops and file.name[0] != "."]
    return chosen, [f"Left out, as no sample's output: {examples(names, 10)}."] * bool(names)


def _program(kinds: dict[Program, dict[Path, Layout]]) -> Program:
    """The one known program, or else the form that most files have."""
    if not kinds:
        raise InputError(
            "It has no output of 10x, and no files that quantify one sample each. To read a table "
            "of all samples, name that file."
        )
    known = [program for program in kinds if program.is_known]
    if len(known) > 1:
        raise _several({program.name: min(kinds[program]) for program in known})
    return known[0] if known else max(kinds, key=lambda program: len(kinds[program]))


def _of_one_kind(files: dict[Path, Layout], wants_transcripts: bool) -> dict[Path, Layout]:
    # salmon, RSEM and Cufflinks may write a file of genes beside that of transcripts.
    of_genes = {file for file in files if re.search(r"(^|[._])genes[._]", file.name)}
    if 0 < len(of_genes) < len(files):
        files = {f: own for f, own in files.items() if (f in of_genes) != wants_transcripts}
    endings = Counter(_ending(file) for file in files)
    if sum(count > 1 and bool(_QUANTITY.search(end)) for end, count in endings.items()) > 1:
        raise _several({_ending(file): file for file in files})
    typical, forms = median(file.stat().st_size for file in files), Counter(map(_form, files))
    return {
        file: layout
        for file, layout in files.items()
        if forms[_form(file)] > 1 or _FAR_SMALLER * file.stat().st_size > typical
    }


def _several(kinds: dict[str, Path]) -> InputError:
    choices = (f"--file '*{_ending(file)}' for {name}" for name, file in kinds.items())
    return InputError(f"It has several kinds of output. Choose one: {', or '.join(choices)}.")


def _ending(file: Path) -> str:
    return "".join(suffix for suffix in file.suffixes if suffix[1:2].isalpha())


def _form(file: Path) -> str:
    """What the names of all samples' files share: a long ending, or all but their numbers."""
    ending = _ending(file).removesuffix(".gz")
    return ending if ending.count(".") > 1 else re.sub(r"\d+", "0", file.name)


def _matches(folder: Path, patterns: Sequence[str]) -> list[Path]:
    found = []
    for pattern in patterns:
        if not pattern or Path(pattern).is_absolute():
            raise InputError(f"--file takes a pattern within the folder, not {pattern!r}.")
        if not (own := [*folder.glob(pattern)] or [*folder.rglob(pattern)]):
            raise InputError(f"No file in it matches {pattern!r}.")
        found += own
    return found
