import gzip
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread

import numpy as np
import pandas as pd
import pytest

import biquarry as bq
from biquarry.io.reading import organisms

TABLE = pd.DataFrame(
    {
        "symbol": ["TP53", "SEPTIN2", "MYC", "KRAS", "EGFR"],
        "ensembl": ["ENSG01", "ENSG02", "ENSG03|ENSG09", "ENSG04", "ENSG05"],
        "entrez": ["7157", "4735", "4609", "3845", "1956"],
        "aliases": ["P53|X", "SEPT2", "X", "TP53", "NA"],
    }
)


def matrix(ids):
    return pd.DataFrame(np.arange(2.0 * len(ids)).reshape(-1, 2), ids, ["s1", "s2"])


@pytest.mark.parametrize(
    ("ids", "known", "matched"),
    [
        (["ENSG01.4", "ENSG02.1"], ["ENSG01"], {0: "ENSG01"}),
        (["ENSG01", "ENSG02"], ["ENSG02.9"], {1: "ENSG02.9"}),
        (["Y74C9A.2", "Y74C9A.3"], ["Y74C9A"], {}),
        (["ENSG01.4|TP53", "?|7"], ["ENSG01", "7"], {0: "ENSG01", 1: "7"}),
        (["A /// B", "C;D", "E;F"], ["B", "C", "E;F"], {0: "B", 1: "C", 2: "E;F"}),
        (["Myc", "Kras"], ["MYC", "KRAS"], {0: "MYC", 1: "KRAS"}),
        (["Dl", "wg", "hh"], ["dl", "wg", "hh"], {1: "wg", 2: "hh"}),
        (["Dl", "dl", "Wg"], ["DL", "WG"], {2: "WG"}),
        (["DL", "WG"], ["Dl", "dl", "wg"], {1: "wg"}),
    ],
)
def test_ids_match_where_that_is_unambiguous(ids, known, matched):
    found = bq.Dataset.from_frame(matrix(ids)).gene_map(known=known)
    pairs = zip(found.rows, found.ids, strict=True)
    assert {row: name for row, name in pairs if name in known} == matched


def test_a_column_of_ids_is_used_but_not_one_of_lengths():
    info = pd.DataFrame({"Length": [1, 2, 3], "Entrez id": [1, 2, 9]}, list("abc"))
    data = bq.Dataset(np.eye(3), info.index, list("xyz"), info)
    assert data.gene_map(known=["1", "2", "3"]).how == ("by the column 'Entrez id'",)


@pytest.mark.parametrize(
    "ids",
    [
        ["ENSG01.2", "ENSG02.11", "ENSG09.1", "ENSG77.1"],
        ["7157", "4735", "4609", "1"],
        ["Tp53", "Septin2", "Myc", "Xist"],
        ["TP53|7157", "SEPT2|4735", "MYC|4609", "?|1"],
        ["TP53", "SEPT2", "MYC", "X"],
    ],
)
def test_a_gene_table_is_joined_by_whichever_column_fits(ids):
    data = bq.Dataset.from_frame(matrix(ids), gene_info=TABLE)
    assert data.symbols.fillna("").tolist() == ["TP53", "SEPTIN2", "MYC", ""]
    assert data.genes.tolist() == ids


@pytest.fixture
def server(workdir, planted, monkeypatch):
    """The providers' folders for human, on a local server. Gives the paths that were asked for."""
    genes = [
        f"9606\t{n}\tS{gene}\t-\t-\tHGNC:HGNC:{n}|Ensembl:{gene}\t-"
        for n, gene in enumerate(planted.genes)
    ]
    header = (
        "#tax_id\tGeneID\tSymbol\tLocusTag\tSynonyms\tdbXrefs\tSymbol_from_nomenclature_authority"
    )
    sets = dict(enumerate(planted.gene_sets.values()))
    links = [
        f"UniProtKB\tP{gene}\tS{gene}\tinvolved_in\tGO:{n:07}\tPMID:1\tIDA\t\tP\t\t\tprotein"
        for n, members in sets.items()
        for gene in members
    ]
    terms = [f"\n[Term]\nid: GO:{n:07}\nname: process {n}" for n in sets]
    files = {
        "Mammalia/Homo_sapiens.gene_info.gz": [header, *genes],
        "Mammalia/Mus_musculus.gene_info.gz": ["<html>Please log in."],
        "annotations/gaf/HUMAN-uniprot.gaf.gz": [
            "!gaf-version: 2.2",
            "!date-generated: 2026-07-28",
            *links,
        ],
        "ontology/go-basic.obo": [
            "format-version: 1.2",
            "data-version: releases/2026-07-26",
            "ontology: go",
            *terms,
        ],
    }
    for name, lines in files.items():
        (path := Path("served", name)).parent.mkdir(parents=True, exist_ok=True)
        text = "\n".join(lines).encode() + b"\n"
        path.write_bytes(gzip.compress(text) if name.endswith(".gz") else text)
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *arguments):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=workdir / "served")) as local:
        Thread(target=local.serve_forever, daemon=True).start()
        for provider in ("NCBI", "GO"):
            monkeypatch.setattr(organisms, provider, f"http://127.0.0.1:{local.server_port}")
        monkeypatch.setattr("pooch.os_cache", lambda name: workdir / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield asked
        local.shutdown()


def test_an_organism_is_downloaded_once_when_asked_for_and_dated(cli, server):
    cli("mine expression.tsv -m rap -o plain")
    assert not server
    output = cli("mine expression.tsv -m rap --organism human -o out").output
    cli("evaluate out -e enrichment -p min_size=3")
    assert len(server) == 3
    assert "process" in output
    genes = bq.load("out").gene_table()
    assert (genes["symbol"] == "S" + genes["gene"]).all()
    assert "Homo_sapiens.gene_info.gz (downloaded on 20" in Path("out/result.json").read_text()
    report = Path("out/report.html").read_text()
    assert "2026-07-28" in report
    assert "releases/2026-07-26" in report


@pytest.mark.parametrize("organism", ["mouse", "rat"])
def test_a_failed_download_names_the_files_to_supply_and_is_not_kept(server, organism):
    with pytest.raises(bq.InputError, match=r"Save it as .*gene_info.gz.*--gene-info.*--gene-sets"):
        bq.read("expression.tsv", organism=organism)
    assert not [*Path("cache").glob("*")]


def test_an_old_symbol_reaches_gene_sets_by_the_new_one():
    data = bq.Dataset.from_frame(matrix(["TP53", "SEPT2", "MYC", "KRAS"]), gene_info=TABLE)
    assert data.gene_map(known=TABLE["symbol"]).rows_in(TABLE["symbol"]).all()
