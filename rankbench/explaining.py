"""The `explain` command."""

import json
from pathlib import Path

import click
from click import argument, option

from rankbench.diversion import prints_diverted
from rankbench.options import PATH, POSITIVE, chosen_config
lazy from evaluation import Explainer
lazy from rankbench.explanation_text import show_documents, show_topics


@click.command()
@argument("config", type=PATH, required=False)
@option("--topic", required=True, metavar="ID", help="The topic to explain.")
@option("--system", help="Which of the config's systems.  [default: its baseline]")
@option("--against", metavar="SYSTEM", help="A second system to set beside it.")
@option("--document", metavar="ID", help="Work out this document's score, at any rank.")
@option("--collection", help="A collection's name or file, in place of the config's.")
@option("-k", "top", type=POSITIVE, default=10, help="How many top results to show.")
@option("--json", "as_json", is_flag=True, help="Print it all as JSON.")
def explain(
    config: Path | None,
    topic: str,
    system: str | None,
    against: str | None,
    document: str | None,
    collection: str | None,
    top: int,
    as_json: bool,
) -> None:
    """Show why a system ranked a topic as it did.

    CONFIG is as for `run`. A system that learns is fitted without the topic, as it is there.
    """
    names = [system] if against is None else [system, against]
    with prints_diverted():
        explainer = Explainer(chosen_config(config), collection)
        if document is None:
            topics = [explainer.topic(topic, name, top) for name in names]
        else:
            documents = [explainer.document(topic, document, name) for name in names]
    if as_json:
        found = [each.to_json() for each in (topics if document is None else documents)]
        print(json.dumps(found[0] if against is None else found[0] | {"against": found[1]}))
    elif document is None:
        show_topics(topics)
    else:
        show_documents(documents)
