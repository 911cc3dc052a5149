from django.contrib.auth.management.commands import createsuperuser

from core.operations.commands import SoundingsCommand


class Command(SoundingsCommand, createsuperuser.Command):
    help = "Create a login for the admin that sees every account. Sets a new database up first."
