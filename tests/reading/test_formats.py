import gzip
import re
import zipfile
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import biquarry as bq

FRAME = pd.DataFrame([[1.0, 0, 2], [0, 4, 5]], ["007", "b"], ["x", "y", "z"])
TEXTS = {
    "a.gct": "#1.2\n2\t3\nName\tDescription\tx\ty\tz\n007\t12\t1\t0\t2\nb\t34\t0\t4\t5\n",
    "b.gct": "#1.3\n2\t3\t1\t1\nid\tn\tx\ty\tz\nkind\tna\tu\tu\tv\n"
    "007\t8\t1\t0\t2\nb\t9\t0\t4\t5\n",
    "GSE1_series_matrix.txt": '!Series_title\t"t"\n\n!Sample_geo_accession\t"x"\t"y"\t"z"\n'
    '!Sample_characteristics_ch1\t"kind: u"\t"kind: u"\t"age: 3"\n'
    '!Sample_characteristics_ch1\t""\t""\t"kind: v"\n!series_matrix_table_begin\n'
    '"ID_REF"\t"x"\t"y"\t"z"\n"007"\t1\t0\t2\n"b"\t0\t4\t5\n!series_matrix_table_end\n',
    "a.cdt": "GID\tID\tNAME\tGWEIGHT\tx\ty\tz\nAID\t\t\t\tA1\tA2\tA3\nEWEIGHT\t\t\t\t1\t1\t1\n"
    "GENE1X\t007\tn\t1\t1\t0\t2\nGENE2X\tb\tn\t1\t0\t4\t5\n",
    "counts.txt": "# Program:featureCounts\nGeneid\tChr\tStart\tEnd\tStrand\tLength\tx\ty\tz\n"
    "007\t1;1\t10;20\t15;25\t+;+\t12\t1\t0\t2\nb\t2\t5\t9\t-\t5\t0\t4\t5\n",
}


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return name


def assert_frame(data):
    assert data.to_frame().to_dict() == FRAME.to_dict()


def ten_x(shape="3 3 5"):
    Path("tenx").mkdir()
    entries = "1 1 1\n1 3 2\n2 2 4\n2 3 5\n3 1 900\n"
    write(
        "tenx/matrix.mtx.gz",
        f"%%MatrixMarket matrix coordinate integer general\n{shape}\n{entries}",
    )
    write(
        "tenx/features.tsv.gz", "007\tA\tGene Expression\nb\tB\tGene Expression\nc\tC\tAntibody\n"
    )
    write("tenx/barcodes.tsv.gz", "x \ny\nz\n")
    return "tenx"


def small_anndata():
    obs = pd.DataFrame({"kind": pd.Categorical(["u", "u", "v"])}, FRAME.columns.astype(object))
    var = pd.DataFrame(index=FRAME.index.astype(object))
    counts = sparse.csr_matrix(FRAME.T.to_numpy(np.float32))
    return anndata.AnnData(counts, obs, var, layers={"twice": 2 * counts.toarray()})


@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize("name", TEXTS)
def test_text_formats(name, suffix):
    assert_frame(data := bq.read(write(name + suffix, TEXTS[name])))
    if "kind" in TEXTS[name]:
        assert data.condition_info["kind"].tolist() == ["u", "u", "v"]


def test_a_geo_dataset_has_its_subsets():
    text = (
        "^SUBSET = 1\n!subset_description = ill\n!subset_sample_id = GSM2\n!subset_type = state\n"
        "^SUBSET = 2\n!subset_description = well\n!subset_sample_id = GSM1\n!subset_type = state\n"
        "^DATASET = 1\n#GI = GenBank\n!dataset_table_begin\nID_REF\tIDENTIFIER\tGSM1\tGSM2\tGI\n"
        "1\tA\t1.5\tnull\t77\n2\tB\t1\t2\t78\n!dataset_table_end\n"
    )
    data = bq.read(write("GDS1_full.soft", text), label="state")
    assert data.labels.to_dict() == {"GSM1": "well", "GSM2": "ill"}
    assert list(data.gene_info) == ["IDENTIFIER", "GI"]


def test_binary_contexts():
    cxt = bq.read(write("a.cxt", "B\n\n2\n3\n\n1\nb\nx\ny\nz\nX.X\n.XX\n"))
    assert (list(cxt.genes), cxt.values.tolist()) == (["1", "b"], [[1, 0, 1], [0, 1, 1]])
    fimi = bq.read(write("a.dat", "2 10 \n\n9 10\n"))
    assert (list(fimi.conditions), fimi.values.sum(axis=1).tolist()) == (
        ["2", "9", "10"],
        [2, 0, 2],
    )


def test_parquet_ten_x_and_h5ad():
    FRAME.to_parquet("indexed.parquet")
    FRAME.reset_index().to_parquet("flat.parquet", index=False)
    small_anndata().write_h5ad("a.h5ad")
    for path in ("indexed.parquet", "flat.parquet", ten_x(), "tenx/matrix.mtx.gz", "a.h5ad"):
        assert_frame(bq.read(path))
    assert bq.read("a.h5ad", layer="twice", label="kind").values.max() == 10


@pytest.mark.parametrize("index", [None, False])
@pytest.mark.parametrize(
    ("name", "ids", "across"),
    [
        ("sample", [101, 102], True),
        ("sample", [200123456781, 2**53 + 1], True),
        ("SPOT", [7, 12], False),
        ("gene", [10**10, 10**10 + 1], False),
    ],
)
def test_parquet_and_frames_read_as_the_same_table_in_text(name, ids, across, index):
    frame = FRAME.reset_index(drop=True).assign(treated=[True, False])
    frame.insert(0, name, ids)
    frame.to_parquet("a.parquet", index=index)
    frame.to_csv("a.csv", index=index is None)
    read = [bq.read(path, samples_in_rows=across) for path in ("a.parquet", "a.csv")]
    for data in (*read, bq.Dataset.from_frame(frame, samples_in_rows=across, id_column=name)):
        table, info = data.to_frame(), data.condition_info if across else data.gene_info
        assert (table.T if across else table).to_dict() == FRAME.set_axis(map(str, ids)).to_dict()
        assert info["treated"].tolist() == ["True", "False"]


def test_parquet_from_other_programs():
    flat = FRAME.rename_axis("gene").reset_index()
    flat.rename_axis("__null_dask_index__").to_parquet("dask.parquet", index=True)
    flat.assign(gene=[b"007", b"b"]).to_parquet("bytes.parquet.gzip", compression="gzip")
    assert_frame(bq.read("dask.parquet"))
    assert_frame(bq.read("bytes.parquet.gzip"))
    (FRAME > 0).assign(Length=[5, 6]).to_parquet("binary.parquet")
    assert bq.read("binary.parquet").values.tolist() == [[1, 0, 1], [0, 1, 1]]


def test_frames():
    assert_frame(bq.Dataset.from_frame(FRAME.assign(note=["p", "q"])))
    assert_frame(
        bq.Dataset.from_frame(
            FRAME.T, samples=pd.Series(["v", "u", "u"], list("zyx"), name="label")
        )
    )
    assert list(bq.Dataset.from_frame(pd.DataFrame(np.eye(2))).genes) == ["0", "1"]
    mixed = FRAME.T.assign(sex=pd.Categorical(["m", "f", "m"]))
    for data in (
        bq.Dataset.from_frame(mixed, samples_in_rows=True),
        bq.Dataset.from_frame(mixed.T),
    ):
        assert (data.categories, data.values[-1].tolist()) == ({"sex": ["f", "m"]}, [1, 0, 1])


def test_results_go_back_into_pandas_and_anndata():
    adata = small_anndata()
    assert_frame(data := bq.Dataset.from_anndata(adata, label="kind"))
    miner = bq.miner("rap", alpha=2, min_support=1)
    result = bq.mine(data, miner, transform="none")
    genes, conditions = result.memberships()
    assert (genes["pattern_0"].all(), conditions["pattern_0"].tolist()) == (
        True,
        [False, False, True],
    )
    result.to_anndata(backwards := adata[::-1].copy())
    backwards.write_h5ad("out.h5ad")
    assert anndata.read_h5ad("out.h5ad").obsm["biquarry"]["pattern_0"].tolist() == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.gct", TEXTS["a.gct"].replace("2\t3", "3\t3"), "cut short"),
        ("a.gct", "gene\ta\n", "starts with #1.2"),
        (
            "GSE1_series_matrix.txt",
            re.sub(r'"(007|b)".*\n', "", TEXTS["GSE1_series_matrix.txt"]),
            "ships no values",
        ),
        ("a.soft", "^SERIES = GSE1\n", "no table"),
        ("a.cxt", "B\n\n1\n2\n\na\nx\ny\nX\n", "1 rows of 2"),
        ("a.dat", "gene\ta\n", "--format delimited"),
        ("a.xlsx", "gene\ta\n", "no workbook"),
        ("a.parquet", "gene\ta\n", "cannot be read"),
        ("a.h5ad", "gene\ta\n", "cannot be read"),
        ("matrix.mtx", "gene\ta\n", "no Matrix Market"),
    ],
)
def test_a_file_that_is_not_what_its_name_says(name, text, message):
    with pytest.raises(bq.InputError, match=message):
        bq.read(write(name, text))


def test_every_reader_minds_the_limit():
    FRAME.to_parquet("a.parquet")
    FRAME.to_excel("a.xlsx")
    FRAME.to_csv("a.csv.gz")
    adata = small_anndata()
    adata.X = adata.X.toarray()  # of a sparse matrix, only the stored entries count
    adata.write_h5ad("a.h5ad")
    paths = ["a.parquet", "a.xlsx", "a.csv.gz", "a.h5ad", write("a.gct", TEXTS["a.gct"])]
    for path in [
        *paths,
        write("a.dat", "1 2\n3\n"),
        write("a.cxt", "B\n2\n3\na\nb\nx\ny\nz\nXXX\n..."),
    ]:
        assert bq.read(path, max_cells=6).values.size == 6
        with pytest.raises(bq.InputError, match=r"limit is 5\. Raise it with --max-cells"):
            bq.read(path, max_cells=5)


def test_a_declared_size_is_refused_before_it_is_unpacked():
    corner = '<row><c r="XFD1048576"><v>1</v></c></row>'
    with zipfile.ZipFile("a.xlsx", "w") as book:
        book.writestr("xl/worksheets/sheet1.xml", f'<dimension ref="A1:XFD1048576"/>{corner}')
    for path in ("a.xlsx", ten_x("40000 30000 1100000000")):
        with pytest.raises(bq.InputError, match="limit is 1,000,000,000"):
            bq.read(path)


def test_a_third_party_reader(cli):
    Path("npy.py").write_text(
        "import numpy as np, pandas as pd\nfrom biquarry import *\n"
        "class Npy(Reader):\n    name, suffixes = 'npy', ('.npy',)\n"
        "    def read(self, path, options):\n"
        "        return table_of_frame(pd.DataFrame(np.load(path)))\n"
        "biquarry_readers = hookimpl(lambda: [Npy])\n"
    )
    np.save("a.npy", np.eye(4, 3))
    assert "4 genes x 3 conditions" in cli("inspect a.npy --plugin npy.py").stdout


def test_public_files_have_the_shapes_in_their_manifest(public):
    listed = []
    for section in (public / "MANIFEST.md").read_text().split("\n### "):
        for name, *facts in re.findall(r"^- `(\S+)`: (\d+) x (\d+)(.*)", section, re.M):
            listed.append((name if "/" in name else section.split()[0] + name, *facts))
    assert len(listed) > 50
    for name, n_genes, n_conditions, more in listed:
        if n_genes == "0":
            with pytest.raises(bq.InputError, match="GEO ships no values"):
                bq.read(public / name)
            continue
        values = bq.read(public / name).values
        empty = int(re.search(r"all-missing columns (\d+)|$", more)[1] or 0)
        assert values.shape == (int(n_genes), int(n_conditions) - empty), name
        if extent := re.search(r"range (\S+) to (\S+);", more):
            expected = [float(bound) for bound in extent.groups()]
            assert [np.nanmin(values), np.nanmax(values)] == pytest.approx(expected, rel=1e-4), name


def test_the_other_public_files(public):
    formats = public / "formats"
    assert bq.read(formats / "biojupies_data.xlsx").values.shape == (32083, 12)
    assert bq.read(formats / "10x_pbmc68k_reduced.h5ad").values.shape == (765, 700)
    assert bq.read(formats / "10x_pbmc68k_reduced.h5ad", layer="raw").values.min() == 0
    with pytest.raises(bq.InputError, match="Table S9 Lipid Metabolism"):
        bq.read(formats / "inline-supplementary-material-4.xlsx")
    leukemia = bq.read(formats / "Leukemia_hgu95av2.gct", samples=formats / "Leukemia.cls")
    assert leukemia.labels.tolist() == [name[:3] for name in leukemia.conditions]
    for truth in sorted(public.glob("synthetic/unibic/*.truth.json")):
        assert len(bq.read(str(truth).replace(".truth.json", ".tsv.gz"), truth=truth).truth) >= 3


def test_a_series_keeps_repeated_characteristics_and_may_list_many_samples(tmp_path):
    (path := tmp_path / "GSE1_series_matrix.txt").write_text(
        f'!Series_sample_id\t"{"GSM1234567 " * 13_000}"\n!Sample_geo_accession\t"x"\t"y"\n'
        '!Sample_characteristics_ch1\t"drug: LPS"\t"drug: none"\n'
        '!Sample_characteristics_ch1\t"drug: DMSO"\t"drug: DMSO"\n'
        '!series_matrix_table_begin\n"ID_REF"\t"x"\t"y"\n"a"\t1\t0\n!series_matrix_table_end\n'
    )
    info = bq.read(path).condition_info
    assert info.to_dict("list") == {"drug": ["LPS", "none"], "drug#2": ["DMSO", "DMSO"]}


def test_cmaps_code_for_missing_metadata(tmp_path):
    (path := tmp_path / "a.gct").write_text(
        "#1.3\n1\t2\t1\t1\nid\tn\tx\ty\ndose\t-666\t-666\t5\na\tfirst\t-666\t0\n"
    )
    data = bq.read(path)
    assert data.condition_info["dose"].isna().tolist() == [True, False]
    assert data.values.tolist() == [[-666, 0]]


def test_annotations_stay_within_their_aspect(tmp_path):
    (obo := tmp_path / "go.obo").write_text(
        "ontology: go\n\n[Term]\nid: GO:1\nname: a\nnamespace: biological_process\n\n"
        "[Term]\nid: GO:2\nname: b\nnamespace: molecular_function\nrelationship: part_of GO:1\n"
    )
    (gaf := tmp_path / "a.gaf").write_text("S\t1\tg\tenables\tGO:2\tr\tIDA\t\tF\tn\t\tgene\n")
    assert bq.read_gene_sets(gaf, ontology=obo, aspect="F") == {"GO:2": ("g",)}
    with pytest.raises(bq.InputError, match="no annotation of the aspect P"):
        bq.read_gene_sets(gaf, ontology=obo)
