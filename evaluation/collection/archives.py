"""Fetches and unpacks a public collection's archive."""

import os
import shutil
from pathlib import Path
from urllib.parse import urlparse

from pydantic import BaseModel, Field
lazy import pooch

from engine.formats.listing import files_at
from engine.support.cache import cached, growing_entry
from engine.support.disk import is_full
from engine.support.errors import InputError

_TIMEOUT_SECONDS = 30


class Archive(BaseModel):
    url: str
    md5: str = Field(pattern="^[0-9a-f]{32}$")

    @property
    def name(self) -> str:
        return Path(urlparse(self.url).path).name

    def unpacked(self) -> Path:
        return cached("collections", self.md5, self._unpack, lambda folder: folder)

    def _unpack(self, folder: Path) -> None:
        if archive := self._supplied():
            _extract(archive, folder)
        else:
            with growing_entry("downloads", self.md5) as downloads:
                _extract(self._download(downloads), folder)

    def _supplied(self) -> Path | None:
        """The user's own copy of the archive, if the folder RANKBENCH_DATA has one."""
        folder = os.environ.get("RANKBENCH_DATA")
        if not folder:
            return None
        file = Path(folder, self.name)
        if not file.is_file():
            return None
        if (md5 := pooch.file_hash(str(file), "md5")) != self.md5:
            raise InputError(
                f"{file} has md5 {md5}, not {self.md5}. Fetch it again from {self.url}."
            )
        return file

    def _download(self, folder: Path) -> Path:
        pooch.get_logger().setLevel("WARNING")
        downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
        try:
            file = pooch.retrieve(
                self.url, f"md5:{self.md5}", fname=self.name, path=folder, downloader=downloader
            )
            return Path(file)
        except (OSError, ValueError) as error:
            if isinstance(error, OSError) and is_full(error):
                raise
            # A wrong checksum is a plain ValueError; the errors of requests are OSErrors.
            reason = type(error).__name__ if isinstance(error, OSError) else "wrong checksum"
            raise InputError(
                f"Could not download {self.url} ({reason}). Fetch {self.name} by hand (md5 "
                f"{self.md5}), put it in a folder, and set RANKBENCH_DATA to that folder."
            ) from None


def _extract(archive: Path, folder: Path) -> None:
    for member in files_at(archive, "utf-8", lambda reason: None):  # never ".." or a link
        target = folder / member.path.relative_to(archive)
        target.parent.mkdir(parents=True, exist_ok=True)
        with member.open() as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
