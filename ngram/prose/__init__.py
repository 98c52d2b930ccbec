"""Decide which characters of a document are prose."""

from ngram.prose.cutting import Section, sections
from ngram.prose.formats import FORMATS, format_of

__all__ = ["FORMATS", "Section", "format_of", "sections"]
