"""The people whose names readers must not see."""

from django.db import models

from core.models import AccountRecord
from signals_app.models.limits import MAX_NAME_LENGTH, MAX_NOTE_LENGTH


class Pseudonym(AccountRecord):
    name = models.CharField(
        "real name",
        max_length=MAX_NAME_LENGTH,
        help_text="In full. The first name and the surname are also hidden where they stand alone.",
    )
    other_names = models.TextField(
        max_length=MAX_NOTE_LENGTH,
        blank=True,
        help_text="Nicknames, a maiden name, initials or misspellings, one on each line.",
    )
    pseudonym = models.CharField(max_length=MAX_NAME_LENGTH, help_text="What readers see instead.")
    exceptions = models.TextField(
        max_length=MAX_NOTE_LENGTH,
        blank=True,
        db_default="",
        default="",
        help_text="Phrases to leave unmasked, such as another person's name, one on each line.",
    )
    # Space-separated titles that preceded the full name in the archive when this was last saved.
    titles = models.TextField(blank=True, db_default="", default="", editable=False)

    def __str__(self) -> str:
        return self.pseudonym
