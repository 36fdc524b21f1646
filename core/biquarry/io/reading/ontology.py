"""Gene sets from GO annotations (GAF 2) and the ontology (OBO)."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from biquarry.io.reading.text import open_text
from biquarry.model.errors import InputError

_ID, _SYMBOL, _QUALIFIER, _TERM, _EVIDENCE, _ASPECT, _SYNONYMS = 1, 2, 3, 4, 6, 8, 10
_MOST_UNKNOWN = 0.1  # of the annotations; the ontology of another year lacks a few percent


class Ontology(NamedTuple):
    names: dict[str, str]
    """The name of each current term, ordered so that a term comes before its parents."""
    parents: dict[str, list[str]]
    successors: dict[str, list[str]]
    """For obsolete and alternative ids, the terms that took their place."""


def read_gaf(
    path: Path, obo: Path, aspect: str, ids: Collection[str]
) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The genes of each term of one aspect, including its descendants' genes, and its name."""
    ontology = read_obo(obo, obo.stat().st_mtime_ns if obo.exists() else 0)
    genes_of: defaultdict[str, set[str]] = defaultdict(set)
    aliases: set[tuple[str, str, str]] = set()
    with open_text(path) as text:
        for row in (line.split("\t") for line in text if line.strip() and line[0] != "!"):
            if len(row) <= _SYNONYMS:
                raise InputError("A line has too few columns for a GAF file.")
            aliases.add((row[_ID], row[_SYMBOL], row[_SYNONYMS].strip()))
            is_evident = row[_EVIDENCE] != "ND" and "NOT" not in row[_QUALIFIER].split("|")
            if row[_ASPECT] == aspect and is_evident:
                for term in ontology.successors.get(row[_TERM], [row[_TERM]]):
                    genes_of[term].add(row[_ID])
    sizes = {term: len(genes) for term, genes in genes_of.items()}
    unknown = sum(size for term, size in sizes.items() if term not in ontology.names)
    if unknown == sum(sizes.values()):
        raise InputError(f"It has no annotation of the aspect {aspect} to a term of {obo}.")
    if unknown > _MOST_UNKNOWN * sum(sizes.values()):
        raise InputError(
            f"{unknown / sum(sizes.values()):.0%} of its annotations are to terms that {obo} "
            "lacks, so the sets would lose those genes. A slim is not enough: give the full "
            "ontology, go-basic.obo, of the same year."
        )
    for term in ontology.names:
        for parent in ontology.parents[term] if term in genes_of else ():
            genes_of[parent] |= genes_of[term]
    called = _names_to_use(sorted(aliases), set(ids))
    terms = sorted(genes_of.keys() & ontology.names.keys())
    sets = {term: sorted({called[gene] for gene in genes_of[term]}) for term in terms}
    return sets, {term: ontology.names[term] for term in terms}


@lru_cache(maxsize=1)
def read_obo(path: Path, cache_key: int = 0) -> Ontology:
    """The terms of an OBO file, linked by is_a and part_of. `cache_key` is the file's time."""
    import networkx as nx
    import obonet

    with open_text(path) as text:
        try:
            graph = obonet.read_obo(text, ignore_obsolete=False)
            links: nx.DiGraph[str] = nx.DiGraph(
                [e[:2] for e in graph.edges(keys=True) if e[2] in ("is_a", "part_of")]
            )
            links.add_nodes_from(graph)
            order = list(nx.topological_sort(links))
        except (ValueError, KeyError, nx.NetworkXException) as error:
            raise InputError(f"It is no OBO file that can be used: {error}") from None
    terms = {term: graph.nodes[term] for term in order if "name" in graph.nodes[term]}
    current = {term: about for term, about in terms.items() if about.get("is_obsolete") != "true"}
    aspects = dict(graph.nodes(data="namespace"))  # A link may lead to another aspect.
    successors = {
        t: [new for new in about.get("replaced_by", []) if aspects.get(new) == aspects[t]]
        for t, about in terms.items()
        if t not in current
    }
    successors |= {old: [t] for t, about in current.items() for old in about.get("alt_id", [])}
    names = {term: about["name"] for term, about in current.items()}
    parents = {t: [p for p in links[t] if aspects[p] == aspects[t]] for t in current}
    return Ontology(names, parents, successors)


def _names_to_use(aliases: Sequence[tuple[str, str, str]], ids: set[str]) -> dict[str, str]:
    """Each gene's best name among `ids`, or else its symbol. Its rows may differ in synonyms.

    A name goes to the genes with the best claim: as a symbol, an id, a first synonym (where SGD
    keeps the ORF id) or another one. A mere synonym of several genes goes to none.
    """
    claims: defaultdict[str, defaultdict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for gene, symbol, synonyms in aliases:
        for rank, name in enumerate([symbol, gene, *synonyms.split("|")]):
            if name in ids:
                claims[name][min(rank, 3)].add(gene)
    called: dict[str, str] = {}
    for best, name in sorted((min(by_rank), name) for name, by_rank in claims.items()):
        for gene in claims[name][best] if best < 3 or len(claims[name][best]) == 1 else ():
            called.setdefault(gene, name)
    return {gene: called.get(gene, symbol) for gene, symbol, _ in aliases}
