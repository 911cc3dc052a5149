"""The state of each fragment that the search index must hold."""

from django.contrib.auth.models import User
from django.db import models

from core.search.collection import StoredVector
from signals_app.models.fragments import Fragment


class SearchEntry(StoredVector):
    """Any change to a fragment, or to how it is masked, deletes its entry.

    The replacement has a random ID, so an ID identifies one state even after a restore.
    """

    account = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    fragment = models.OneToOneField(Fragment, on_delete=models.CASCADE, related_name="search_entry")

    class Meta:
        verbose_name_plural = "search entries"

    def __str__(self) -> str:
        return f"Search entry {self.pk}"
