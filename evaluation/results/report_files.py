"""The files of a report: one page that holds everything, and each table and plot by itself."""

import base64
import json
import re
from collections import defaultdict
from collections.abc import Iterator

lazy import jinja2

from engine.support.errors import counted
from evaluation.report import tables
from evaluation.report.file_names import file_names
from evaluation.report.table import Table
from evaluation.report.topic_view import packed_topic_view
from evaluation.report.weights import weight_tables
from evaluation.results.preview import Preview
from evaluation.results.results import Results
from evaluation.results.suite import Suite

_MOST_ROWS_SHOWN = 1000
_MOST_SYSTEMS_WITH_WEIGHTS = 25


class _Page:
    """What the templates show of any results."""

    def __init__(self, results: Results | Suite) -> None:
        self.results = results
        self.against_baseline = tables.comparisons(results, only_first_measure=True)
        self.tables = {"comparisons": tables.comparisons(results)}
        if results.against:
            self.tables["against"] = results.against.table()
            self.tables["worse-topics"] = results.against.worse_topics()


class _CollectionPage(_Page):
    def __init__(self, results: Results, collections_on_page: int = 1) -> None:
        super().__init__(results)
        self.tables["effectiveness"] = tables.effectiveness(results)
        self.ranked = tables.effectiveness(results, results.ranking)
        self.tables["bounds"] = tables.bounds(results)
        self.tables["cost"] = tables.cost(results)
        self.by_axis = dict(tables.by_axis(results))
        self.fold_choices = dict(tables.fold_choices(results))
        self.weights: dict[str, Table] = {}
        for name in results.ranking:
            if len(self.weights) < _MOST_SYSTEMS_WITH_WEIGHTS:
                self.weights.update(weight_tables(name, results.systems[name].settings))
        self.plots = results.plots()
        self.topic_view = packed_topic_view(results, share=1 / collections_on_page)


class _SuitePage(_Page):
    def __init__(self, suite: Suite) -> None:
        super().__init__(suite)
        self.tables["combined"] = suite.table()
        self.by_measure = {
            str(each): suite.table_of(each, suite.ranking) for each in suite.measures
        }
        self.weights = dict(weight_tables(suite.winner, suite.winner_settings or {}))
        self.collections = {name: _CollectionPage(each, len(suite)) for name, each in suite.items()}


def report_page(results: Results | Preview) -> str:
    if isinstance(results, Preview):
        return _rendered("preview.html", preview=results)
    return _rendered("report.html", page=_CollectionPage(results))


def report_files(results: Results | Preview | Suite) -> Iterator[tuple[str, bytes]]:
    """Each file's path within the output folder, and its content."""
    if isinstance(results, Preview):
        yield "report.html", report_page(results).encode()
    elif isinstance(results, Suite):
        page = _SuitePage(results)
        yield "report.html", _rendered("suite.html", page=page).encode()
        yield from _table_files(page.tables)
    else:
        yield from _collection_files(results)


def _collection_files(results: Results) -> Iterator[tuple[str, bytes]]:
    page = _CollectionPage(results)
    yield "report.html", _rendered("report.html", page=page).encode()
    named = dict(page.tables)
    named |= {f"vary-{title.replace(' ', '-')}": table for title, table in page.by_axis.items()}
    named |= {f"folds-{name}": table for name, table in page.fold_choices.items()}
    named |= {f"weights-{name}": table for name, table in page.weights.items()}
    yield from _table_files(named)
    yield "tables/per-topic.csv", tables.per_topic(results).csv().encode()
    for plot in page.plots.values():
        yield f"plots/{plot.name}.svg", plot.svg
        yield f"plots/{plot.name}.png", plot.png
        yield f"plots/{plot.name}.csv", plot.data.csv().encode()


def _table_files(named: dict[str, Table]) -> Iterator[tuple[str, bytes]]:
    for name, stem in file_names(named).items():
        if (table := named[name]).rows:
            yield f"tables/{stem}.csv", table.csv().encode()
            yield f"tables/{stem}.md", table.markdown().encode()
            yield f"tables/{stem}.tex", table.latex().encode()


def _tags(results: Results | Suite) -> dict[str, list[str]]:
    """The words that stand beside each system's name."""
    tags = defaultdict(list)
    verdict = results.verdict
    if verdict.clear:
        tags[results.winner].append("winner")
    elif verdict.is_tested and not verdict.has_too_few_topics:
        for name in verdict.level:
            tags[name].append("level")
    if verdict.rivals and results.has_winner:
        for name in results.baselines:
            tags[name].append("baseline")
    return tags


def _rendered(template: str, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("evaluation.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"counted": counted, "tags": _tags, "most_rows": _MOST_ROWS_SHOWN}
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    environment.filters["pieces"] = lambda text: re.split(r"(?=\[)|(?<=[,=/])", text)
    environment.filters["as_text"] = lambda value: json.dumps(
        value, ensure_ascii=False, default=str
    ).replace('"', "")
    return environment.get_template(template).render(**values)
