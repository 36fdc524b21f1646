"""Classifying samples that the miner has not seen."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import (
    Dataset,
    Evaluation,
    Evaluator,
    InputError,
    Measure,
    NotApplicable,
    Result,
    Run,
    examples,
    mine_again,
    miner_of,
    prepare_like,
    read,
)
from biquarry.kit import Ints, auc
from biquarry_evaluators.classes import class_sizes


class Prediction(Evaluator):
    """Whether the patterns predict the class of new samples.

    Preparation and mining run again inside each cross-validation fold, or the result is tried on a
    second cohort. The classifier is the miner's own, or else a class-balanced, ridge logistic
    regression on its `score_samples`.
    """

    name = "prediction"
    meanings = {
        "auc": "How well its activity alone separates the rarest class: 0.5 is chance.",
        "cohort_auc": "The same in the other cohort, in the same direction.",
    }
    as_mined = True
    measures = {
        "balanced_accuracy": Measure("higher", "The classes' mean recall. Chance is 1 / classes."),
        "auc": Measure("higher", "The area under the ROC curve, each class against the rest."),
    }

    folds: int = Field(
        default=5, ge=2, description="Stratified folds, or as many as the rarest class has samples."
    )
    group: str | None = Field(
        default=None, description="A sample column, such as the patient, that no fold may split."
    )
    cohort: Path | None = Field(default=None, description="A second matrix, to test on instead.")
    cohort_samples: Path | None = Field(default=None, description="That cohort's sample sheet.")
    max_patterns: int = Field(default=500, ge=1, description="Use only the first so many patterns.")

    def check(self, data: Dataset) -> None:
        if self.cohort or self.cohort_samples:
            self._cohort(data)
        else:
            self._splits(_labelled(data), Run())

    def evaluate(self, result: Result, data: Dataset, run: Run) -> Evaluation:
        raw = _labelled(data.raw or data)
        self.check(raw)
        if not len(result.patterns) and miner_of(result).score_classes(result, data) is None:
            return Evaluation(dict.fromkeys(self.measures, np.nan))
        per_pattern = pd.DataFrame()
        if self.cohort:
            test = self._cohort(raw)
            probabilities = self._probabilities(result, raw, test)
            scores = self._scores(result, raw), self._scores(result, test)
            per_pattern = _pattern_aucs(scores[0], raw.labels, scores[1], test.labels)
        else:
            test, splits, parts = raw, self._splits(raw, run), []
            with run.progress("Folds", len(splits)) as advance:
                for train, held_out in (
                    (raw.take(columns=a), raw.take(columns=b)) for a, b in splits
                ):
                    parts.append(
                        self._probabilities(mine_again(result, train, run), train, held_out)
                    )
                    advance()
            probabilities = pd.concat(parts).reindex(raw.conditions).fillna(0)
        classes = class_sizes(test.labels).index
        predicted = probabilities.idxmax(axis=1)
        summary = {
            "balanced_accuracy": (predicted == test.labels).groupby(test.labels).mean().mean(),
            "auc": np.mean(
                [auc(probabilities[c].to_frame(), test.labels == c).iloc[0] for c in classes]
            ),
        }
        samples = pd.DataFrame({"label": test.labels, "predicted": predicted})
        return Evaluation(
            summary, per_pattern, {"samples": samples.join(probabilities.add_prefix("p_"))}
        )

    def _probabilities(self, result: Result, train: Dataset, test: Dataset) -> pd.DataFrame:
        """Test samples x classes, by the miner's own classifier if it has one."""
        evidence = miner_of(result).score_classes(result, _unlabelled(result, test))
        if evidence is None or set(evidence.columns) != set(train.labels):  # learnt other labels
            return _classified(
                self._scores(result, train), train.labels, self._scores(result, test)
            )
        evidence = evidence.reindex(test.conditions, fill_value=0)
        odds = evidence.sub(evidence.max(axis=1), axis=0).rpow(np.e)
        return odds.div(odds.sum(axis=1), axis=0)

    def _scores(self, result: Result, samples: Dataset) -> pd.DataFrame:
        first = result.first(self.max_patterns)
        scores = miner_of(result).score_samples(first, _unlabelled(result, samples))
        return scores.reindex(samples.conditions)  # the preparation may have left some out

    def _cohort(self, data: Dataset) -> Dataset:
        known = class_sizes(data.labels).index
        if self.cohort is None:
            raise InputError("cohort_samples belongs to a cohort, and none is given.")
        cohort = _labelled(
            read(
                self.cohort,
                samples=self.cohort_samples,
                label=data.label,
                categorical=list(data.categories),
            )
        )
        if len(unknown := class_sizes(cohort.labels).index.difference(known)):
            raise InputError(f"The cohort has classes that the data lack: {examples(unknown)}.")
        if cohort.genes.isin(data.genes).mean() < 0.05:
            raise InputError(
                f"The cohort has genes like {examples(cohort.genes, 3)}, and the data have "
                f"{examples(data.genes, 3)}. They need the same kind of id."
            )
        return cohort

    def _splits(self, data: Dataset, run: Run) -> list[tuple[Ints, Ints]]:
        from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

        sizes, groups = class_sizes(data.labels), None
        if self.group is not None:
            groups = pd.factorize(data.sample_column(self.group), use_na_sentinel=False)[0]
            sizes = pd.Series(groups, data.conditions).groupby(data.labels).nunique()
        if sizes.min() < 2:
            raise NotApplicable(f"The class {sizes.idxmin()!r} is too small to hold any of it out.")
        kind: Any = StratifiedKFold if groups is None else StratifiedGroupKFold
        splitter = kind(min(self.folds, sizes.min()), shuffle=True, random_state=run.seed % 2**32)
        codes = pd.factorize(data.labels, sort=True)[0]
        return [split for split in splitter.split(codes, codes, groups) if len(split[1])]


def _unlabelled(result: Result, samples: Dataset) -> Dataset:
    """Prepared like the result's own data, with the design but without the sample sheet."""
    prepared = prepare_like(result, samples)
    return replace(prepared, label=None, condition_info=pd.DataFrame(), raw=None)


def _labelled(data: Dataset) -> Dataset:
    return data.take(columns=data.labels.notna().to_numpy())


def _classified(train: pd.DataFrame, labels: pd.Series, test: pd.DataFrame) -> pd.DataFrame:
    """Each test sample's probability of each class. With nothing to go by, they are equal."""
    from sklearn.linear_model import LogisticRegression

    codes, classes = pd.factorize(labels, sort=True)
    train = train.loc[:, train.std() > 0]
    if train.empty or len(classes) < 2:
        return pd.DataFrame(1 / len(classes), test.index, classes)
    known, new = (
        ((x[train.columns] - train.mean()) / train.std()).fillna(0) for x in (train, test)
    )
    model = LogisticRegression(class_weight="balanced", max_iter=1000).fit(known.to_numpy(), codes)
    return pd.DataFrame(model.predict_proba(new.to_numpy()), test.index, classes)


def _pattern_aucs(
    train: pd.DataFrame, labels: pd.Series, test: pd.DataFrame, test_labels: pd.Series
) -> pd.DataFrame:
    """Each pattern alone, for the rarest class, in the direction that the first cohort shows."""
    case = class_sizes(labels).idxmin()
    own, other = auc(train, labels == case), auc(test, test_labels == case)
    aucs = pd.DataFrame({"auc": own, "cohort_auc": other})
    return aucs.where(own >= 0.5, 1 - aucs, axis=0)
