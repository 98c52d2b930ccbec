"""Find files as a build of raw text does."""

from ngram.inputs.corpus import Corpus
from ngram.inputs.readers import READERS, evident_format
from ngram.inputs.rows import Opened
from ngram.text.wordlists import text_settings

# With paragraphs, a wrapped sample brings no note.
SETTINGS = text_settings(paragraphs=True)


def find_files(paths, include=(), column=(), **decoding):
    return Corpus(paths, include=include, column=column, **decoding).files(SETTINGS)


def prose(name, blocks):
    """Read decoded blocks in their evident format."""
    file = Opened(name, blocks)
    return READERS[evident_format(file)](file)
