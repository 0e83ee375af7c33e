"""The keys that describe a collection's files."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from engine.formats.source import Source
from evaluation.data.judgment_files import Layout


def _listed(value: Any) -> Any:
    items = value if isinstance(value, list | tuple) else [value]
    return [item if isinstance(item, dict | list) or item is None else str(item) for item in items]


OneOrMore = Annotated[list[str], Field(min_length=1), BeforeValidator(_listed)]


class _Keys(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Files(_Keys):
    path: OneOrMore = Field(description="a file, folder, archive or glob, or a list of them")
    format: str | None = Field(default=None, description="by default, recognised from the file")
    encoding: str = Field(default="utf-8", description="a byte-order mark overrules it")

    def paths(self, folder: Path) -> list[Path]:
        return [folder / Path(path).expanduser() for path in self.path]


class DocumentFiles(Files):
    id: str | None = Field(default=None, description="the field that holds the id")
    fields: OneOrMore | None = Field(default=None, description="by default, title and text")
    header: bool | None = Field(default=None, description="whether a table has one")

    def source(self, folder: Path, without: frozenset[Path] = frozenset()) -> Source:
        return Source(
            self.paths(folder),
            self.format,
            self.id,
            self.fields,
            self.encoding,
            self.header,
            without,
        )


class TopicFiles(DocumentFiles):
    numbering: Literal["id", "position"] | None = Field(
        default=None, description="position: the topics are 1, 2, 3, ... whatever their ids"
    )


class JudgmentFiles(Files):
    grades: dict[str, float] = Field(default={}, description="replacements, such as {good: 2}")
    topic: str | None = Field(default=None, description="the column of topics' ids")
    document: str | None = Field(default=None, description="the column of documents' ids")
    grade: OneOrMore | None = Field(
        default=None, description="the column of grades, or one per assessor"
    )
    assessor: str | None = Field(default=None, description="the column that says who judged")
    merge: Literal["median", "max", "min", "mean"] | None = Field(
        default=None, description="how assessors' grades become one; by default, median"
    )

    @property
    def layout(self) -> Layout:
        return Layout(
            self.format, self.grades, self.topic, self.document, self.grade or (), self.assessor
        )


class About(_Keys):
    description: str = ""
    notice: str = Field(default="", description="a sentence for every report on the collection")
    exclude_self: bool = Field(
        default=False, description="a topic never finds the document with its id"
    )
    ir_datasets: str | None = Field(default=None, description="its name there, to share `grades`")
