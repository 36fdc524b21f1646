"""In UnPaSt's environment: python peers_modules.py MATRIX.tsv OUT.json"""

import json
import sys
import time
from pathlib import Path

from unpast.run_unpast import unpast

if __name__ == "__main__":
    started = time.perf_counter()
    found = unpast(sys.argv[1], "unpast", no_binary_save=True)
    modules = [sorted(map(int, rows)) for rows in found.get("gene_indexes", [])]
    said = {"seconds": time.perf_counter() - started, "modules": modules}
    Path(sys.argv[2]).write_text(json.dumps(said))
