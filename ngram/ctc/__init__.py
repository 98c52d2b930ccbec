"""Decode a speech or handwriting network's CTC output with a model, through pyctcdecode."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ngram import kenlm
from ngram.errors import OptionError, needs_extra
from ngram.public.language_model import LanguageModel
from ngram.store.atomic import FilePath

if TYPE_CHECKING:
    from pyctcdecode import BeamSearchDecoderCTC


def decoder(
    labels: Iterable[str],
    model: LanguageModel | kenlm.Model | FilePath,
    alpha: float = 0.5,
    beta: float = 1.5,
    *,
    unigrams: Iterable[str] | None = None,
    unk_score_offset: float = -10.0,
    lm_score_boundary: bool = True,
) -> "BeamSearchDecoderCTC":
    """Build a pyctcdecode decoder from a model, a mix, or the path of a model or ARPA file.

    `unigrams` are the words to expect: by default, all that the model knows.
    """
    with needs_extra("ctc"), _quiet(logging.getLogger("pyctcdecode")):
        from pyctcdecode import Alphabet, BeamSearchDecoderCTC

        from ngram.ctc.fusion import Fusion
    if isinstance(model, str | os.PathLike):
        model = kenlm.open_model(model)
    elif isinstance(model, kenlm.Model):
        model = model.model
    if not isinstance(model, LanguageModel):
        raise OptionError(f"a {type(model).__name__} cannot decode; give a model, a mix or a path")
    fusion = Fusion(model, unigrams, alpha, beta, unk_score_offset, lm_score_boundary)
    return BeamSearchDecoderCTC(Alphabet.build_alphabet(list(labels)), fusion)


@contextmanager
def _quiet(logger: logging.Logger) -> Iterator[None]:
    """Silence pyctcdecode's advice to install kenlm, which this decoder does not need."""
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
