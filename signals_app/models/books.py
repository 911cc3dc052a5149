"""The parts of a book that staff write."""

from django.contrib.auth.models import User
from django.db import models

from signals_app.models.limits import MAX_CONTENT_LENGTH, MAX_NAME_LENGTH


class BookSettings(models.Model):
    account = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    title = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    foreword = models.TextField(max_length=MAX_CONTENT_LENGTH, blank=True)
    # A note on each narrator, by contributor name.
    notes = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.title
