"""Read the SentencePiece model that a model of subwords carries."""

import os
from base64 import b64decode, b64encode
from pathlib import Path

from ngram.errors import InputError, OptionError, needs_extra

WORD_START = "▁"

_MOST_BYTES = 50_000_000  # the largest published ones have about 5 MB


class Subwords:
    """A SentencePiece model, given in base64. Raises ValueError if the text is not one."""

    def __init__(self, stored: str) -> None:
        with needs_extra("pieces"):
            from sentencepiece import SentencePieceProcessor
        self._processor = SentencePieceProcessor()
        try:
            self._processor.LoadFromSerializedProto(b64decode(stored))
            self._lead = len(self.encode("a"))
        except (RuntimeError, ValueError):
            raise ValueError("the SentencePiece model cannot be read") from None

    def __contains__(self, piece: str) -> bool:
        found = self._processor.PieceToId(piece.encode(errors="replace").decode())
        return bool(found != self._processor.unk_id())

    def encode(self, chunk: str) -> list[str]:
        """List the pieces of a line's first word, or of a later one with its space before it."""
        # SentencePiece drops a leading space, and not every model puts one back.
        text, lead = ("a" + chunk, self._lead) if chunk[0] == " " else (chunk, 0)
        return list(self._processor.EncodeAsPieces(text)[lead:])

    def pieces(self) -> list[str]:
        """List the pieces, without the marks for the start of a word or tags such as `<unk>`."""
        every = map(self._processor.IdToPiece, range(self._processor.GetPieceSize()))
        return [each.strip(WORD_START) for each in every if each[0] not in "<["]


def read_sentencepiece(path: str | os.PathLike[str], tokenized: bool) -> str:
    """Check the file that `--units` names, and return it as a model stores it."""
    try:
        with Path(path).open("rb") as stream:
            data = stream.read(_MOST_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"--units {path}: {error.strerror}; give `characters`, or a SentencePiece model's path"
        ) from None
    stored = b64encode(data if len(data) <= _MOST_BYTES else b"").decode()
    try:
        pieces = "".join(Subwords(stored).pieces())
    except ValueError:
        raise InputError(
            f"--units {path}: is not a SentencePiece model of up to {_MOST_BYTES // 10**6} MB; "
            "give the .model file that spm_train wrote"
        ) from None
    if WORD_START in pieces:
        raise OptionError(
            f"--units {path}: has pieces that span several words; "
            "split the text with spm_encode, and build with --tokenized alone"
        )
    if pieces.isupper() and not tokenized:
        raise OptionError(
            f"--units {path}: has only capitals, but raw text is lowered; add --tokenized"
        )
    return stored
