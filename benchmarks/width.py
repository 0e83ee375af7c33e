"""Every ranker, method, measure and reader, on a small and a large input"""

import csv
import json
import warnings
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks import large_collection
from benchmarks.race import public_data, show
from engine import Fusion, Retriever, Synonyms
from engine.formats.documents import read_documents
from engine.formats.unread import Unread
from engine.methods.registry import by_name, resolve
from engine.rankers.contract import Ranker
from engine.stages.feedback.contract import Feedback
from engine.stages.fusion import FusionMethod
from evaluation import load_collection
from evaluation.collection.bundled import CONFIGS
from evaluation.measures.contract import measures
from evaluation.measures.names import needs_at
from evaluation.scoring.scores import Scores


def main(folder: Path) -> None:
    warnings.simplefilter("ignore")
    public_data()
    large = large_collection.build()
    large.write(folder / "large")
    for name in ("cisi", folder / "large"):
        print(f"\n{Path(name).name}")
        methods(load_collection(name))
    readers(folder, large.documents)


def methods(collection) -> None:
    index, topics = collection.index, collection.judged_topics
    # These are timed where they are affordable: a neural model, Whoosh's searcher, a large SVD.
    slow = {"dense"} | ({"whoosh", "lsa"} if len(index) > 50_000 else set())
    kinds = {name: kind for name, kind in by_name(Ranker).items() if name not in slow}
    kinds["InL2 as a plug-in"] = resolve(Ranker, f"{CONFIGS / 'my_ranker.py'}:InL2")
    show("Rankers", {name: partial(index.run, topics, kind()) for name, kind in kinds.items()})
    systems = {name: Retriever(feedback=kind()) for name, kind in by_name(Feedback).items()}
    systems["wordnet"] = Retriever(expansion=Synonyms())
    members = {"a": Retriever(), "b": Retriever(kinds["tfidf"]())}
    systems |= {name: Fusion(members, kind()) for name, kind in by_name(FusionMethod).items()}
    show(
        "Feedback and fusion",
        {name: partial(each.run, index, topics) for name, each in systems.items()},
    )
    rankings = collection.grader.rankings(index.run(topics))[0]
    chosen = {
        name: kind(**{kind.at: 1} if needs_at(kind) else {}) for name, kind in measures().items()
    }
    show("Measures", {name: partial(Scores, rankings, [each]) for name, each in chosen.items()})


def readers(folder: Path, documents) -> None:
    rows, folder = documents.rows(), folder / "formats"
    folder.mkdir()
    plain = [(id, " ".join(text.split())) for id, text in rows]
    texts = {
        "json": json.dumps(documents.to_dicts()),
        "tsv": "".join(f"{id}\t{text}\n" for id, text in plain),
        "smart": "".join(f".I {id}\n.W\n{text}\n" for id, text in plain),
        "trec": "".join(
            f"<DOC>\n<DOCNO>{id}</DOCNO>\n<TEXT>{escape(text)}</TEXT>\n</DOC>\n"
            for id, text in rows
        ),
        "xml": "".join(
            f'<entry id="{id}"><text>{escape(text)}</text></entry>' for id, text in plain
        ),
    }
    for suffix, text in texts.items():
        (folder / f"d.{suffix}").write_text(text)
    with (folder / "d.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *rows])
    documents.write_ndjson(folder / "d.jsonl")
    documents.write_parquet(folder / "d.parquet")
    show(
        "\nReading the large benchmark",
        {
            file.suffix[1:]: lambda file=file: list(read_documents(file, Unread()))
            for file in folder.iterdir()
        },
    )
