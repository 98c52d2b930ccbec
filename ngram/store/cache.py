"""The folder for files that take long to prepare, and can be made again."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from ngram.errors import OutputError
from ngram.system.permissions import PRIVATE


def cache_folder() -> Path:
    """Return NGRAM_CACHE, or else the system's usual cache folder, and make it if need be."""
    folder = Path(os.environ.get("NGRAM_CACHE") or user_cache_path("ngram-predict"))
    try:
        folder.mkdir(PRIVATE, parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(
            f"{folder}: cannot be made ({error.strerror}); set NGRAM_CACHE to a writable folder"
        ) from None
    return folder
