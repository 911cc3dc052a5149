"""The example memory."""

import json
from importlib.resources import files

from django.conf import settings

from core.accounts import Caller
from oi_app.models import Graph
from oi_app.services import consent, memory
from oi_app.services.graph import locate


def seed_examples(caller: Caller) -> None:
    """Add the examples that are missing, and leave alone any that the user has changed."""
    examples = json.loads(files("oi_app").joinpath("data/examples.json").read_text("utf-8"))
    present = locate(Graph(account=caller.account), (node["id"] for node in examples["nodes"]))
    nodes = {node["id"]: node for node in examples["nodes"] if node["id"] not in present}
    # The demo seeds at every start, and must still start for a visitor who has tried a stop.
    if not nodes or (settings.DEMO and consent.describe_consent(caller.account).state != "active"):
        return
    edges = [edge for edge in examples["edges"] if edge["from"] in nodes or edge["to"] in nodes]
    memory.write_bulk(caller, {"nodes": list(nodes.values()), "edges": edges})
