"""Download from the Hugging Face hub. Nothing else in this folder goes online."""

from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

from ngram.errors import ModelFileError


class Repository:
    """The files of one commit. With `afresh`, copies in the hub's cache are not trusted."""

    def __init__(self, name: str, revision: str | None, afresh: bool) -> None:
        self._name = name
        self._revision = revision
        self._afresh = afresh

    def find(self, files: Sequence[str]) -> Path | None:
        """Find one of the files. A cached one comes first, since it needs no connection."""
        ranked = sorted(files, key=self._is_cached, reverse=True) if files[1:] else files
        return next(filter(None, map(self._download, ranked)), None)

    def _is_cached(self, file: str) -> bool:
        return isinstance(try_to_load_from_cache(self._name, file, revision=self._revision), str)

    def _download(self, file: str) -> Path | None:
        try:
            path = Path(
                hf_hub_download(
                    self._name, file, revision=self._revision, force_download=self._afresh
                )
            )
        except (errors.HFValidationError, errors.RepositoryNotFoundError):
            raise ModelFileError(
                f"{self._name}: is no folder, and no network on the hub that is open to you; "
                "check the name, or set HF_TOKEN if it is gated"
            ) from None
        except Exception as error:  # each release of the client has its own errors of transport
            unreached = isinstance(error, errors.LocalEntryNotFoundError)
            if isinstance(error, errors.EntryNotFoundError) and not unreached:
                return None
            cause = str(error.__cause__ or error).strip().partition("\n")[0]
            raise ModelFileError(
                f"{self._name}: cannot be downloaded ({cause}); check the name, the connection "
                "and the free disk space, or name a folder that holds the network"
            ) from None
        self._revision = path.parent.name  # snapshots/COMMIT/FILE
        return path
