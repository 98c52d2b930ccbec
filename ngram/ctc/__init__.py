"""Decode a speech or handwriting network's CTC output with a model, through pyctcdecode."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ngram import kenlm
from ngram.ctc import folder
from ngram.errors import OptionError, needs_extra
from ngram.public.language_model import LanguageModel
from ngram.store.atomic import FilePath

if TYPE_CHECKING:
    from pyctcdecode import BeamSearchDecoderCTC

_DEFAULTS: dict[str, Any] = {
    "unigrams": None, "alpha": 0.5, "beta": 1.5, "unk_score_offset": -10.0,
    "lm_score_boundary": True,
}  # fmt: skip


def decoder(
    labels: Iterable[str],
    model: LanguageModel | kenlm.Model | FilePath,
    alpha: float | None = None,
    beta: float | None = None,
    *,
    unigrams: Iterable[str] | None = None,
    unk_score_offset: float | None = None,
    lm_score_boundary: bool | None = None,
) -> "BeamSearchDecoderCTC":
    """Build a pyctcdecode decoder from a model, a mix, or the path of a model or ARPA file.

    `unigrams` are the words to expect: by default, all that the model knows. The other defaults
    are pyctcdecode's. If the path is a saved decoder's folder, they are the values saved there.
    """
    options = dict(_DEFAULTS)
    with needs_extra("ctc"), _quiet(logging.getLogger("pyctcdecode")):
        from pyctcdecode import Alphabet, BeamSearchDecoderCTC

        from ngram.ctc.fusion import Fusion
    if isinstance(model, str | os.PathLike) and os.path.isdir(model):
        _, model, options = folder.read(model)
    elif isinstance(model, str | os.PathLike):
        model = kenlm.open_model(model)
    elif isinstance(model, kenlm.Model):
        model = model.model
    if not isinstance(model, LanguageModel):
        raise OptionError(f"a {type(model).__name__} cannot decode; give a model, a mix or a path")
    given = zip(
        _DEFAULTS, (unigrams, alpha, beta, unk_score_offset, lm_score_boundary), strict=True
    )
    options |= {name: value for name, value in given if value is not None}
    alphabet = Alphabet.build_alphabet(list(labels))
    return BeamSearchDecoderCTC(alphabet, Fusion(model, alphabet.labels, **options))


def load(path: FilePath) -> "BeamSearchDecoderCTC":
    """Open the decoder that `save_to_dir`, or a processor's `save_pretrained`, put in a folder."""
    labels, model, options = folder.read(path)
    return decoder(labels, model, **options)


@contextmanager
def _quiet(logger: logging.Logger) -> Iterator[None]:
    """Silence pyctcdecode's advice to install kenlm, which this decoder does not need."""
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
