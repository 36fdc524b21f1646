"""Gene sets from GO annotations (GAF 2) and the ontology (OBO)."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from biquarry.io.reading.text import open_text
from biquarry.model.errors import InputError

_ID, _SYMBOL, _QUALIFIER, _TERM, _EVIDENCE, _ASPECT, _SYNONYMS = 1, 2, 3, 4, 6, 8, 10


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
    with open_text(path) as text:
        rows = [line.split("\t") for line in text if line.strip() and not line.startswith("!")]
    if any(len(row) <= _SYNONYMS for row in rows):
        raise InputError("A line has too few columns for a GAF file.")
    ontology = read_obo(obo, obo.stat().st_mtime_ns if obo.exists() else 0)
    genes_of: defaultdict[str, set[str]] = defaultdict(set)
    for row in rows:
        if (
            row[_ASPECT] == aspect
            and row[_EVIDENCE] != "ND"
            and "NOT" not in row[_QUALIFIER].split("|")
        ):
            for term in ontology.successors.get(row[_TERM], [row[_TERM]]):
                genes_of[term].add(row[_ID])
    if not genes_of.keys() & ontology.names.keys():
        raise InputError(f"It has no annotation of the aspect {aspect} to a term of {obo}.")
    for term in ontology.names:
        for parent in ontology.parents[term] if term in genes_of else ():
            genes_of[parent] |= genes_of[term]
    called = _names_to_use({row[_ID]: row for row in rows}, set(ids))
    terms = sorted(genes_of.keys() & ontology.names.keys())
    sets = {
        term: sorted({name for gene in genes_of[term] for name in called[gene]}) for term in terms
    }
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
    successors = {t: about.get("replaced_by", []) for t, about in terms.items() if t not in current}
    successors |= {old: [t] for t, about in current.items() for old in about.get("alt_id", [])}
    names = {term: about["name"] for term, about in current.items()}
    aspects = dict(graph.nodes(data="namespace"))  # A part_of link may lead to another aspect.
    parents = {t: [p for p in links[t] if aspects[p] == aspects[t]] for t in current}
    return Ontology(names, parents, successors)


def _names_to_use(genes: Mapping[str, list[str]], ids: set[str]) -> dict[str, list[str]]:
    """Each gene's names among `ids`, or else its symbol.

    A name goes to the genes with the best claim: as a symbol, an id, a first synonym (where SGD
    keeps the ORF id) or another one. A mere synonym of several genes goes to none.
    """
    claims: defaultdict[str, defaultdict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for gene, row in genes.items():
        for rank, name in enumerate([row[_SYMBOL], gene, *row[_SYNONYMS].split("|")]):
            if name in ids:
                claims[name][min(rank, 3)].add(gene)
    called = defaultdict(list)
    for name, by_rank in claims.items():
        best = min(by_rank)
        for gene in by_rank[best] if best < 3 or len(by_rank[best]) == 1 else ():
            called[gene].append(name)
    return {gene: called.get(gene, [row[_SYMBOL]]) for gene, row in genes.items()}
