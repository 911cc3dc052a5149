"""Interact's records."""

from signals_app.models.books import BookSettings
from signals_app.models.fragments import Fragment, FragmentVersion, MotifLink, Recollection
from signals_app.models.limits import (
    MAX_APPROXIMATE_YEAR_LENGTH,
    MAX_CONTENT_LENGTH,
    MAX_NAME_LENGTH,
    MAX_NOTE_LENGTH,
    MAX_PROMPT_LENGTH,
    MAX_QUERY_LENGTH,
    MAX_SOURCE_NAME_LENGTH,
    MAX_YEAR,
)
from signals_app.models.proposals import ThemeProposal
from signals_app.models.pseudonyms import Pseudonym
from signals_app.models.recordings import Recording, RecordingPiece
from signals_app.models.search import SearchEntry
from signals_app.models.signals import SharedLink, Signal
from signals_app.models.sources import Removal, Source, Transcript
from signals_app.models.syntheses import IS_EXCLUDED, Exclusion, Synthesis

__all__ = [
    "IS_EXCLUDED",
    "MAX_APPROXIMATE_YEAR_LENGTH",
    "MAX_CONTENT_LENGTH",
    "MAX_NAME_LENGTH",
    "MAX_NOTE_LENGTH",
    "MAX_PROMPT_LENGTH",
    "MAX_QUERY_LENGTH",
    "MAX_SOURCE_NAME_LENGTH",
    "MAX_YEAR",
    "BookSettings",
    "Exclusion",
    "Fragment",
    "FragmentVersion",
    "MotifLink",
    "Pseudonym",
    "Recollection",
    "Recording",
    "RecordingPiece",
    "Removal",
    "SearchEntry",
    "SharedLink",
    "Signal",
    "Source",
    "Synthesis",
    "ThemeProposal",
    "Transcript",
]
