"""A saved file → a typed DataFrame."""

from mvreport.reading.clarity import meant_as_numbers, require_clear
from mvreport.reading.files import as_frame, read
from mvreport.reading.source import Source, annotate, annotations, place_of, source_of

__all__ = [
    "Source",
    "annotate",
    "annotations",
    "as_frame",
    "meant_as_numbers",
    "place_of",
    "read",
    "require_clear",
    "source_of",
]
