"""Syntheses of several signals, and the fragments that they share."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from core.accounts import Caller
from core.errors import InvalidRequest
from signals_app.services.citations import load_constellation, serialize_quotation
from signals_app.services.interaction import generate_synthesis, get_accessible_signal
from signals_app.services.masking import load_mask
from signals_app.services.syntheses import get_synthesis, serialize_synthesis
from signals_app.synthesis.constellation import Mode

MAX_SHARED_FRAGMENTS = 50


def generate_multi_signal_synthesis(
    *, caller: Caller, signal_ids: Sequence[object], mode: Mode, **options: Any
) -> dict[str, Any]:
    """Each is written alone, so that nothing can draw a cause from one to another."""
    signals = list(dict.fromkeys(get_accessible_signal(caller, id, mode) for id in signal_ids))
    if len(signals) < 2:
        problem = "Name two to five different signals. One that was merged counts as its successor."
        raise InvalidRequest.from_field("signal_ids", problem)
    syntheses = [
        generate_synthesis(caller=caller, signal_id=s.pk, mode=mode, **options) for s in signals
    ]
    mask = load_mask(caller.account)
    passages, signal_ids_by_fragment = {}, defaultdict(list)
    for signal in signals:
        for passage in load_constellation(signal)[0].fragments:
            for id in passage.cited_ids:
                passages[id] = replace(passage, id=id)
                signal_ids_by_fragment[id].append(str(signal.pk))
    shared = [(id, ids) for id, ids in signal_ids_by_fragment.items() if len(ids) > 1]
    shared.sort(key=lambda entry: -len(entry[1]))
    return {
        "syntheses": [
            {"signal_id": str(signal.pk), "label": mask(signal.label)}
            # Read again: a withdrawal may have emptied the first while the last was written.
            | serialize_synthesis(get_synthesis(caller.account, synthesis.pk))
            for signal, synthesis in zip(signals, syntheses, strict=True)
        ],
        "shared_fragments": [
            serialize_quotation(passages[id]) | {"signal_ids": ids}
            for id, ids in shared[:MAX_SHARED_FRAGMENTS]
        ],
        "shared_fragment_count": len(shared),
    }
