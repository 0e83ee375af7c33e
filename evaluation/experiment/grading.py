"""What finished runs are scored on: judgments alone, or a whole collection."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Self

from engine.index.run import Run
from evaluation.collection.bundled import DEFAULT_CONFIG, collection_files
from evaluation.data.judgments import Judgments
from evaluation.measures.contract import Measure
from evaluation.results.results import Results
from evaluation.scoring.grader import Grader
from evaluation.scoring.model_labels import ModelLabelled, labels_of
from evaluation.scoring.scores import Scores
from evaluation.scoring.standings import Description, SystemResult
from evaluation.statistics.settings import Statistics
lazy from engine.stages.breakdown import in_full
lazy from engine.text.matching import trec_list
lazy from evaluation.collection import checks
lazy from evaluation.collection.lookup import config_file, load_collection
lazy from evaluation.config.config import Config
lazy from evaluation.config.outside_run import OutsideRun
lazy from evaluation.experiment.summary import title_of
lazy from evaluation.fitting.protocol import Protocol


@dataclass(frozen=True)
class Grading:
    grader: Grader
    subject: Description
    warnings: list[str] = field(default_factory=list)
    visible: Callable[[Run], Run] | None = None
    """Takes out what the collection excludes from a topic's results, if there is any such thing."""
    labels: ModelLabelled | None = None

    @classmethod
    def of(cls, judgments: Any, size: int | None) -> Self:
        """`size` is the number of documents, which a collection that has them knows for itself."""
        if _is_collection(judgments):
            return cls._of_collection(judgments, size)
        grader = Grader(Judgments.of(judgments), size)
        name = Path(judgments).name if isinstance(judgments, str | PathLike) else ""
        subject = Description(name, grader.judgments.notice)
        return cls(
            grader,
            subject,
            [*grader.warnings, *_reversed_grades(name)],
            labels=labels_of(subject.notice),
        )

    @classmethod
    def _of_collection(cls, given: Any, size: int | None) -> Self:
        path = config_file(str(given)) if isinstance(given, str | PathLike) else None
        collection = Config.load(path).collection if path else load_collection(given)
        grader = collection.grader
        if collection.known_ids is None:
            grader = Grader(collection.judgments, size)
        warnings = checks.judgment_warnings(collection) if collection.topics else grader.warnings
        topics = collection.judged_topics
        batch = Protocol().unseen(collection, topics, None)

        def visible(run: Run) -> Run:
            return in_full(OutsideRun(source=run)).answer(batch)

        subject = Description(
            title_of(collection),
            collection.notice,
            dict(zip(trec_list(topics), topics.values(), strict=True)),
            lambda ids: list(map(collection.index.caption, ids)),
        )
        has_rules = batch.hidden is not None or batch.filters
        warnings = [*checks.outdated_grades(collection), *warnings]
        labels = labels_of(collection.derivation_of_judgments)
        return cls(grader, subject, warnings, visible if has_rules else None, labels)

    def scored(
        self, run: Run, name: str, measures: list[Measure]
    ) -> tuple[SystemResult, list[str]]:
        """The run as it counts, with its scores, and warnings about what did not fit."""
        rankings, problems = self.grader.rankings(run, name)
        if self.visible:
            run = self.visible(run)
            rankings, _ = self.grader.rankings(run, name)
        return SystemResult(run, rankings, Scores(rankings, measures)), problems

    def results(
        self,
        measures: list[Measure],
        systems: dict[str, SystemResult],
        baseline: str,
        statistics: Statistics | None,
        warnings: list[str],
    ) -> Results:
        statistics = statistics or Statistics()
        return Results(
            measures, systems, baseline, statistics, self.subject, warnings, provisional=self.labels
        )


def _is_collection(given: Any) -> bool:
    """A file that is not YAML holds judgments, even if it has a collection's name."""
    if not isinstance(given, str | PathLike):
        return not isinstance(given, Mapping) and hasattr(given, "judgment_files")
    path = Path(given)
    if path.suffix.lower() in (".yaml", ".yml"):
        return True
    if path.is_file():
        return False
    has_yaml = (path / "collection.yaml").is_file() or (path / DEFAULT_CONFIG).is_file()
    is_misspelt = not path.exists() and path.name == path.stem == str(given)
    is_named = str(given).lower() in collection_files() or str(given).startswith("irds:")
    return has_yaml or is_named or is_misspelt


def _reversed_grades(file_name: str) -> list[str]:
    """A warning, if this is a public collection's own file and its grades run backwards."""
    for name, file in collection_files().items():
        # The text is searched first, since reading a collection imports Whoosh.
        if file_name and f"path: {file_name}, grades:" in file.read_text(encoding="utf-8"):
            return [
                f"In {name}'s own {file_name}, 1 is the best grade, so nDCG and its kin would be "
                f"wrong. Give '{name}' in place of the file, and the grades are put right."
            ]
    return []
