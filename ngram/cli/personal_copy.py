"""Use a personal file without creating or changing it."""

import os
from contextlib import closing

from ngram.cli.personal import check_exists
from ngram.keyboard.keyboard import Keyboard
from ngram.personal.file import PersonalFile
from ngram.personal.transient import TransientFile
from ngram.public.personal import Personal


class PersonalCopy(Personal):
    """A keyboard over a copy of the file in memory. The file keeps its bytes and its mode."""

    def __init__(self, model: Keyboard, path: str) -> None:
        check_exists(path)
        if os.path.isfile(path) and not os.path.getsize(path):  # opening would give it tables
            self._open(model, TransientFile())
            return
        with closing(PersonalFile(path)) as file:
            self._open(model, TransientFile(file))
