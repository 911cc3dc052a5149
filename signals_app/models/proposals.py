"""Themes that a language model proposed."""

from django.db import models

from core.models import AccountRecord
from signals_app.models.limits import MAX_NAME_LENGTH


class ThemeProposal(AccountRecord):
    """It is deleted when one of its fragments changes, because `label` may repeat its words."""

    label = models.CharField(max_length=MAX_NAME_LENGTH)
    fragment_ids = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Theme proposal {self.pk}"
