"""Results as tables of text."""

from dataclasses import dataclass

from evaluation.results import Results


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]


def figure(value: float) -> str:
    return f"{value:.4f}" if abs(value) < 100 else f"{value:,.1f}"


def effectiveness(results: Results) -> Table:
    rows = [
        [name, *map(figure, system.scores.values())] for name, system in results.systems.items()
    ]
    return Table(["System", *map(str, results.measures)], rows)


def cost(results: Results) -> Table:
    rows = [
        [
            name,
            f"{cost.latency_median_ms:,.2f}",
            f"{cost.latency_p95_ms:,.2f}",
            f"{cost.index_seconds:,.2f}",
            f"{cost.index_bytes / 1e6:,.1f}",
        ]
        for name, system in results.systems.items()
        if (cost := system.cost)
    ]
    return Table(["System", "Median ms", "95th pct ms", "Index s", "Index MB"], rows)


def per_topic(results: Results) -> Table:
    rows = [
        [name, topic, *(figure(values[number]) for values in system.scores.by_topic.values())]
        for name, system in results.systems.items()
        for number, topic in enumerate(results.topics)
    ]
    return Table(["System", "Topic", *map(str, results.measures)], rows)
