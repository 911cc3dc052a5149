from django.core.management.base import CommandParser

from core.operations.commands import AccountCommand
from core.purging import purge_erased_text, start_purge_thread


class Command(AccountCommand):
    help = "Serve one account's tools to an MCP client over standard input and output."
    creates_account = True

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--tools",
            default="",
            help="Comma-separated tool groups: memory, interact, interrogation. All by default.",
        )
        parser.add_argument(
            "--read-only", action="store_true", help="Offer only the tools that read or ask."
        )

    def handle(self, tools: str, read_only: bool, **options: object) -> None:
        from core.mcp import server as mcp_server

        caller = self.get_caller(options, "mcp")
        tool_groups = tools.replace(",", " ").split()
        start_purge_thread()
        mcp_server.build_server(caller, tools=tool_groups, read_only=read_only).run()
        purge_erased_text()
