import json
from typing import Any

from django.core.management.base import CommandParser

from core.accounts import Caller
from core.errors import ModelUnavailable
from core.operations.commands import AccountCommand, create_progress_bar

CLOSEST_PASSAGE_COUNT = 3


class Command(AccountCommand):
    help = "Answer a question from an account's memory, with its source."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("question")
        parser.add_argument("--as-of", help="Answer from what held at this ISO 8601 time.")
        parser.add_argument(
            "--compose", action="store_true", help="Have a language model word the answer."
        )
        parser.add_argument("--json", action="store_true", help="Print the whole reply.")

    def handle(self, *args: object, question: str, **options: Any) -> None:
        from oi_app.services import memory

        caller = self.get_caller(options)
        request = {"text": question, "as_of": options["as_of"]}
        try:
            self._embed_pending(caller)
            reply = memory.run_interpretation(
                caller, request | {"answer": True, "compose": options["compose"]}
            )
            body = reply.body
        except ModelUnavailable as error:
            reason = f"Without the local models, only words can be matched. {error.message}"
            body = memory.run_interpretation(caller, request).body | {
                "answer": None,
                "abstained": reason,
            }
        if options["json"]:
            self.stdout.write(json.dumps(body, ensure_ascii=False, indent=2))
        else:
            self.stdout.write("\n".join(_format_lines(body)))

    def _embed_pending(self, caller: Caller) -> None:
        """A command has no worker to leave the embedding to."""
        from dataclasses import replace

        from oi_app.governance import actions
        from oi_app.services import authorization, indexing

        authorization.authorize(caller, replace(actions.RECALL, receipted=False))
        total, batch_sizes = indexing.prepare_embedding(caller.account.pk)
        if total:
            with create_progress_bar() as bar:
                task = bar.add_task("Embedding", total=total)
                for count in batch_sizes:
                    bar.advance(task, count)


def _format_lines(body: dict[str, Any]) -> list[str]:
    from oi_app.graph.sources import format_answer, format_source

    def format_citation(cited: dict[str, Any], more: str = "") -> list[str]:
        return ["", f"  “{' '.join(cited['quote'].split())}”", f"  {format_source(cited)}{more}"]

    if not (answer := body["answer"]):
        closest = [
            line
            for each in body["citations"][:CLOSEST_PASSAGE_COUNT]
            for line in format_citation(each)
        ]
        return [f"No answer. {body['abstained']}", *(closest and ["", "The closest:", *closest])]
    composed = body.get("composed")
    lines = [composed["text"] if composed else format_answer(answer)]
    shown = format_citation(answer, f" (support {answer['support']:.2f})")
    lines += shown if composed or answer["quote"] not in answer["text"] else ["", shown[-1]]
    for each in body["conflicting"]:
        lines += ["", f"But memory also says: {format_answer(each)}", *format_citation(each)[1:]]
    if reason := body.get("fallback_reason"):
        lines += ["", f"No model worded this answer: {reason}."]
    return lines
