"""Another program's saved result as a miner's."""

from pathlib import Path

from pydantic import Field

from biquarry import (
    Dataset,
    Findings,
    InputError,
    Miner,
    Needs,
    Pattern,
    PatternSet,
    Run,
    read_patterns,
)


class External(Miner):
    """Patterns from a file, so that a result made elsewhere can be scored, drawn and ranked.

    JSON has the form of a truth file. The gene sets of a GMT file get all conditions.
    """

    name = "external"
    needs = Needs.MIXED | Needs.RAW
    repeatable = False

    path: Path | None = Field(default=None, description="The file of patterns: JSON or GMT.")

    @classmethod
    def has_defaults(cls) -> bool:
        return False  # only the record of Result.from_masks has no path

    def mine(self, data: Dataset, run: Run) -> Findings:
        if self.path is None:
            raise InputError("Name the file of patterns with -p path=FILE.")
        raw = data.raw or data
        given = PatternSet.of(read_patterns(self.path, data.conditions), raw.genes, raw.conditions)
        kept = [
            Pattern([gene for gene in p.genes if gene in data.genes], p.conditions, notes=p.notes)
            for p in given
        ]
        notes = []
        if lost := len({*given.genes[given.gene_rows]} - {*data.genes}):
            notes.append(f"Left out {lost:,} of the patterns' genes, which preparation dropped.")
        return Findings([pattern for pattern in kept if pattern.genes], notes=notes)
