"""Files from NCBI's Gene Expression Omnibus."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

import pandas as pd

from biquarry import InputError, Reader, ReadOptions, Table, open_text, read_delimited

_TABLE_BEGINS = ("!series_matrix_table_begin", "!dataset_table_begin", "!platform_table_begin")
# GEO does not escape a quote within an entry, so only one before a tab ends it.
_ENTRY = re.compile(r'(?:^|\t)(?:"(.*?)"(?= *(?:\t|$))|([^\t]*))')
_CHARACTERISTIC = re.compile(r"(.+?):\s+(.*)|(.*?\D):(?!//)(.*)")


class GeoSeries(Reader):
    """A GEO series matrix, with each sample's title, source and characteristics."""

    name = "geo-series"
    takes = ()

    def recognises(self, path: Path) -> bool:
        return "series_matrix" in path.name.lower()

    def read(self, path: Path, options: ReadOptions) -> Table:
        lines = _preamble(path, options)
        # An entry may hold a line end, after which the line does not start with a keyword.
        records = re.split(r'\n(?="?!)', "".join(lines))
        rows = [_entries(record) for record in records if record.lstrip('"').startswith("!Sample_")]
        ids = next((row[1:] for row in rows if row[0] == "!Sample_geo_accession"), [])
        info: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for key, *entries in rows:
            is_used = key.startswith(("!Sample_title", "!Sample_source", "!Sample_char"))
            if is_used and ids and any(entries[len(ids) :]):
                raise InputError(f"A line {key} has more entries than there are samples.")
            for sample, entry in zip(ids, entries, strict=False):
                # One line may hold different characteristics for different samples.
                pair = _CHARACTERISTIC.fullmatch(entry)
                if key.startswith("!Sample_characteristics") and pair:
                    tag, value = (part.strip() for part in pair.groups() if part is not None)
                    _add(info, f"{tag}_ch2" if key.endswith("_ch2") else tag, sample, value)
                elif is_used and entry:
                    _add(info, key.removeprefix("!Sample_"), sample, entry)
        table = read_delimited(path, options, skip=len(lines), delimiter="\t")
        return replace(table, id_position=0, n_leading=1, sample_info=pd.DataFrame(info))


class GeoDataSet(Reader):
    """A GEO DataSet in SOFT form (GDSnnn.soft), with its subsets as sample columns.

    The table of a platform (GPLnnn.soft or .annot) serves as a gene table.
    """

    name = "geo-dataset"
    suffixes = (".soft", ".annot")
    takes = ()

    def read(self, path: Path, options: ReadOptions) -> Table:
        lines = _preamble(path, options)
        subsets: list[dict[str, str]] = [{}]
        for key, _, value in (line.strip().partition(" = ") for line in lines):
            if key == "^SUBSET":
                subsets.append({})
            subsets[-1][key.removeprefix("!subset_")] = value
        info: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for subset in subsets:
            if {"type", "sample_id", "description"} <= subset.keys():
                info[subset["type"]] |= dict.fromkeys(
                    subset["sample_id"].split(","), subset["description"]
                )
        # The "full" form has gene annotations after the samples, some of them numbers.
        annotations = [*options.annotations, *_described_columns(lines)]
        options = options.model_copy(update={"annotations": annotations})
        table = read_delimited(path, options, skip=len(lines), delimiter="\t")
        order = sorted(range(len(table.header)), key=lambda i: table.header[i].startswith("GSM"))
        return Table(
            [table.header[i] for i in order],
            [table.columns[i] for i in order],
            id_position=0,
            n_leading=sum(not name.startswith("GSM") for name in table.header),
            sample_info=pd.DataFrame(info),
        )


def _entries(record: str) -> list[str]:
    found = _ENTRY.findall(record.strip("\n").replace("\n", " "))
    return [(quoted or plain).strip() for quoted, plain in found]


def _add(info: defaultdict[str, dict[str, str]], name: str, sample: str, value: str) -> None:
    """A sample may have a characteristic several times. Later ones go into NAME#2 and so on."""
    names = chain([name], (f"{name}#{number}" for number in count(2)))
    if value:
        info[next(free for free in names if sample not in info[free])][sample] = value


def _described_columns(lines: list[str]) -> list[str]:
    names = (line[1:].partition(" =")[0] for line in lines if line.startswith("#"))
    return [name for name in names if not name.startswith("GSM")]


def _preamble(path: Path, options: ReadOptions) -> list[str]:
    """The lines before the table."""
    lines = []
    with open_text(path, options.encoding) as text:
        for line in text:
            lines.append(line)
            if line.startswith(_TABLE_BEGINS):
                text.readline()
                if text.readline()[:1] not in ("!", ""):
                    return lines
                raise InputError(
                    "GEO ships no values in this file, as is usual for sequencing. Take the counts "
                    "from the series' supplementary files."
                )
            if line.startswith("^SERIES"):
                break
    raise InputError("It has no table of a series matrix or a DataSet. Download one of those.")
