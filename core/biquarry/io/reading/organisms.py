"""The gene tables and GO annotations of model organisms, downloaded once when asked for."""

import logging
from datetime import date
from itertools import islice
from pathlib import Path

import pandas as pd

from biquarry.io.reading.text import open_text
from biquarry.model.errors import InputError, suggestion
from biquarry.plugin.options import Organism

NCBI = "https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO"
GO = "https://current.geneontology.org"
_FILES: dict[Organism, tuple[str, str]] = {
    "human": ("Mammalia/Homo_sapiens", "HUMAN-uniprot"),
    "mouse": ("Mammalia/Mus_musculus", "MOUSE-mod"),
    "rat": ("Mammalia/Rattus_norvegicus", "RAT-mod"),
    "zebrafish": ("Non-mammalian_vertebrates/Danio_rerio", "DANRE-mod"),
    "fly": ("Invertebrates/Drosophila_melanogaster", "DROME-mod"),
    "worm": ("Invertebrates/Caenorhabditis_elegans", "CAEEL-mod"),
    "yeast": ("Fungi/Saccharomyces_cerevisiae", "YEAST-mod"),
    "arabidopsis": ("Plants/Arabidopsis_thaliana", "ARATH-mod"),
    "ecoli": ("Archaea_Bacteria/Escherichia_coli_str._K-12_substr._MG1655", "ECOLI-mod"),
}
_HEADER_LINES = 100


def fetch_gene_table(organism: Organism) -> tuple[pd.DataFrame, str]:
    """NCBI's genes as a table of text, and a sentence that says when it was downloaded."""
    path = _fetched(f"{NCBI}/{_FILES[organism][0]}.gene_info.gz", "#tax_id")
    genes = pd.read_csv(path, sep="\t", dtype=object, na_filter=False, quoting=3).replace("-", "")
    # The file also has a few genes of related taxa, and a placeholder.
    genes = genes[
        (genes["#tax_id"] == genes["#tax_id"].mode()[0]) & (genes["Symbol"] != "NEWENTRY")
    ]
    official = genes["Symbol_from_nomenclature_authority"]
    # Ensembl uses the ids of FlyBase and WormBase as its own.
    links = genes["dbXrefs"].str.findall(r"(?:^|\|)(?:Ensembl|FLYBASE|WormBase):([^|]+)")
    table = {
        "symbol": official.where(official != "", genes["Symbol"]),
        "entrez": genes["GeneID"],
        "ensembl": links.str.join("|"),
        "locus": genes["LocusTag"],
        "aliases": genes["Synonyms"],
    }
    return pd.DataFrame(table), f"The symbols are from NCBI's {_dated(path)}."


def fetch_go(organism: Organism) -> tuple[Path, Path, str]:
    """Download an organism's GO annotations and the ontology, unless they are in the user's cache.

    Parameters
    ----------
    organism : str
        Such as "human".

    Returns
    -------
    annotations, ontology : Path
        The GAF file and the OBO file, for `read_gene_sets`.
    source : str
        A sentence with their dates.

    Raises
    ------
    InputError
        If a file cannot be had. The message names the files to supply.

    Examples
    --------
    >>> bq.fetch_go("humans")
    Traceback (most recent call last):
        ...
    biquarry.model.errors.InputError: There are no files for the organism 'humans'...
    """
    if organism not in _FILES:
        others = suggestion(organism, _FILES)
        raise InputError(f"There are no files for the organism {organism!r}. {others}")
    annotations = _fetched(f"{GO}/annotations/gaf/{_FILES[organism][1]}.gaf.gz", "!")
    ontology = _fetched(f"{GO}/ontology/go-basic.obo", "format-version")
    source = (
        f"The gene sets are from the GO Consortium's {_dated(annotations)} and {_dated(ontology)}."
    )
    return annotations, ontology, source


def _fetched(address: str, start: str) -> Path:
    """The file in the cache. One that starts otherwise, such as a login page, is not kept."""
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    path = Path(pooch.os_cache("biquarry"), address.rpartition("/")[2])
    try:
        if not path.exists():
            logging.getLogger("biquarry").info(f"Downloading {address}")
            pooch.retrieve(address, None, path.name, path.parent)
        with open_text(path) as text:
            if not text.readline().startswith(start):
                raise InputError("It is not the expected file.")
    except (OSError, InputError) as error:
        path.unlink(missing_ok=True)
        reason = error if isinstance(error, InputError) else f"{type(error).__name__}."
        raise InputError(
            f"{address} could not be downloaded: {reason} Save it as {path}. Or, in place of "
            "--organism, give a gene table with --gene-info, and a GMT file with --gene-sets (or a "
            "GAF file, with go-basic.obo as --ontology)."
        ) from None
    return path


def _dated(path: Path) -> str:
    """The file's name with its own date, if its header has one, and that of the download."""
    with open_text(path) as text:
        fields = (line.partition(":") for line in islice(text, _HEADER_LINES))
        own = [v.strip() for key, _, v in fields if key in ("!date-generated", "data-version")]
    downloaded = f"downloaded on {date.fromtimestamp(path.stat().st_mtime)}"
    return f"{path.name} ({', '.join([*own[:1], downloaded])})"
