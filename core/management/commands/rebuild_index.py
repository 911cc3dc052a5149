from django.contrib.auth.models import User
from django.core.management.base import CommandParser
from django.template.defaultfilters import pluralize

from core.accounts import get_account
from core.hooks import list_search_collections
from core.operations.commands import SoundingsCommand, create_progress_bar


class Command(SoundingsCommand):
    help = "Build this machine's search indexes anew. A running server goes on answering."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--account", help="Only this account's; all by default.")

    def handle(self, *args: object, account: str | None, **options: object) -> None:
        from core.search.storage import purge_indexes, rebuild_index

        accounts = [get_account(account)] if account else User.objects.order_by("pk")
        collections = list_search_collections()
        indexes = [
            (collection, user.pk)
            for collection in collections
            for user in accounts
            if collection.get_version(user.pk)
        ]
        with create_progress_bar() as progress:
            for collection, account_id in progress.track(indexes, description="Indexing"):
                rebuild_index(collection, account_id)
        for collection in [] if account else collections:
            purge_indexes(collection)
        self.stdout.write(f"Rebuilt {len(indexes)} index{pluralize(len(indexes), 'es')}.")
