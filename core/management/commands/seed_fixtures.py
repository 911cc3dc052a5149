from core.hooks import iter_app_hooks
from core.operations.commands import AccountCommand


class Command(AccountCommand):
    help = "Load the examples of all three apps into an account. Running it again adds nothing."
    creates_account = True

    def handle(self, **options: object) -> None:
        caller = self.get_caller(options)
        for app in iter_app_hooks():
            app.seed(caller)
        if options["verbosity"]:
            self.stdout.write(f"The examples are in the account {caller.account}.")
