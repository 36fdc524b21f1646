"""What the names of a table's columns say about their contents."""

import re
from collections.abc import Sequence
from functools import lru_cache

from biquarry.model.errors import InputError, suggestion

# Names are compared in lower case, with one space for each run of punctuation.
_ID = re.compile(
    r"|(.* )?ids?|id ref|(gene|probe|probe ?set|feature|transcript|sample|tax|uniq) ?(id|name)?s?"
    r"|(gene |hgnc )?symbol|name|y?orf|entrez.*|ensembl.*|identifier|row names|index|unnamed 0|x"
    r"|spot|(gene|probe|feature|spot) (no|num|number)|transcript cluster"
)
_FOLD_CHANGE = r"log(2|10)? ?fc|(log(2|10)? ?)?fold ?change"
_SUMMARY = r"base ?mean[a-z]?|ave ?expr|lfcse"
_PROBABILITY = r"fdr|p ?adj(ust(ed)?)?|(adj )?[pq] ?val(ues?)?"
STATISTIC = re.compile(
    rf"base ?mean.*|log ?cpm|fc|s ?val(ue)?|{_FOLD_CHANGE}|{_SUMMARY}|{_PROBABILITY}"
)
CHROMOSOME = re.compile(r"chr|chrom|chromosome( name)?|seqnames?|contig|scaffold")
_ANNOTATION = re.compile(
    r".*(entrez|ensembl|refseq|unigene|ncbi|symbol|description|biotype).*|locus( tag| link)?"
    r"|(gene|tx|transcript|exon|exonic|cds|feature|eff|effective)? ?(length|size)( bp| kb)?|width"
    r"|strand|gc (content|percent)|g(weight|order)|(.* )?(detection|call)( p ?val(ue)?)?"
    rf"|{CHROMOSOME.pattern}|{STATISTIC.pattern}"
)
# These are searched for within a name, beside the name of a sample or of a contrast.
FOLD_CHANGE = re.compile(rf"\b({_FOLD_CHANGE})\b")
PROBABILITY = re.compile(rf"\b({_PROBABILITY})\d*\b")
UNCERTAINTY = re.compile(
    rf"\b({_SUMMARY}|detection ?(p ?val(ue)?|score)?|conf (lo|hi)|ci (lower|upper)"
    r"|(lower|upper) bound|n ?beads|narrays|(bead|array)? ?std ?(err(or)?|dev)|stdev)\d*\b"
)
_QUANTITY = (
    r"(raw|read|expected|est|norm|normali[sz]ed)? ?counts?|(num ?)?reads|[frt]pk?m|cpm|abundance"
    r"|(avg |lfq )?(signal|intensity)|ibaq|peptides|normali[sz]ed|(un)?stranded|coverage"
)
QUANTITY = re.compile(rf"\b({_QUANTITY})\b")
_QUALIFIER = (
    r"cov|raw|norm|log2?|uq|conf|lo|hi|first|second|forward|reverse|fwd|rev|(anti)?sense|unique|total"
    r"|per|million|mirna|mapped|scaled|estimate|isopct|value|gene"
)
_ONLY_QUANTITY = re.compile(rf"(({_QUANTITY}|{_QUALIFIER})( |$))+")


@lru_cache(maxsize=2**16)
def normalised_name(name: str) -> str:
    """A name in lower case, with one space for each run of punctuation."""
    return re.sub(r"[\W_]+", " ", name).strip().lower()


def words_of(name: str) -> str:
    """As `normalised_name`, with a space before a quantity in a name such as S1Count or S1FPKM."""
    return normalised_name(re.sub(r"(?<=\w)(?=Count|Reads|[FR]PKM|[CT]PM)", " ", name))


def name_pattern(name: str) -> str:
    """A regular expression for the names that differ from this one only in their numbers."""
    return re.sub(r"\d+", r"\\d+", re.escape(name))


def is_id_name(name: str) -> bool:
    """Whether a column of this name usually holds ids."""
    return bool(_ID.fullmatch(normalised_name(name)))


@lru_cache(maxsize=2**16)
def is_annotation_name(name: str) -> bool:
    """Whether a column of this name usually describes the genes, and is not a sample."""
    could_be_a_sample = normalised_name(name) in ("", "x", "sample", "samples")
    return (is_id_name(name) and not could_be_a_sample) or bool(
        _ANNOTATION.fullmatch(normalised_name(name))
    )


def names_no_sample(name: str) -> bool:
    """Whether a name, such as `raw_count` or `FPKM`, says only what kind of number is below it."""
    return bool(_ONLY_QUANTITY.fullmatch(normalised_name(name)))


def position_of(name: str, header: Sequence[str]) -> int:
    """The column that an option names."""
    for names, wanted in ((list(header), name), ([h.lower() for h in header], name.lower())):
        if wanted in names:
            return names.index(wanted)
    raise InputError(f"There is no column {name!r}. {suggestion(name, filter(None, header))}")
