"""The machine-readable outputs of `lint_spec`: fingerprints, baselines and SARIF 2.1.0."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from core.errors import InvalidRequest
from core.files import write_atomically
from interrogation_app.linting.lint import RULE_DESCRIPTIONS, Finding, Location


def index_by_fingerprint(findings: Iterable[Finding]) -> dict[str, Finding]:
    """Key each finding by a digest of its type, paths and texts, with no line number or order."""
    counts: Counter[str] = Counter()
    indexed = {}
    for finding in findings:
        locations = filter(None, (finding, finding.other))
        parts = sorted((os.path.relpath(each.file), each.text.split()) for each in locations)
        digest = hashlib.sha256(json.dumps([finding.type, parts]).encode()).hexdigest()[:32]
        counts[digest] += 1
        indexed[f"{digest}:{counts[digest]}"] = finding
    return indexed


def read_baseline(path: Path) -> set[str]:
    try:
        return set(json.loads(path.read_bytes())["fingerprints"].keys())
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InvalidRequest(f"{path} is not a file that --write-baseline wrote.") from error


def write_baseline(path: Path, findings: Mapping[str, Finding]) -> None:
    """Write the fingerprints, each with a label for reviewers. Only a baseline is overwritten."""
    if path.is_file() and path.stat().st_size:
        read_baseline(path)
    labels = {key: f"{os.path.relpath(each.file)}: {each.type}" for key, each in findings.items()}
    content = json.dumps({"fingerprints": labels}, indent=2, sort_keys=True)
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(f"{content}\n")


def build_sarif(
    findings: Mapping[str, Finding], notices: Sequence[str], is_complete: bool
) -> dict[str, object]:
    rules = [{"id": id, "shortDescription": {"text": t}} for id, t in RULE_DESCRIPTIONS.items()]
    results = [
        {
            "ruleId": finding.type,
            "level": "error" if finding.other else "warning",
            "message": {"text": _escape_message(finding.message)},
            "locations": [_build_location(finding)],
            "relatedLocations": [_build_location(finding.other)] if finding.other else [],
            "partialFingerprints": {"lintSpec/v1": fingerprint},
        }
        for fingerprint, finding in findings.items()
    ]
    notifications = [{"message": {"text": _escape_message(notice)}} for notice in notices]
    invocation = {"executionSuccessful": is_complete, "toolExecutionNotifications": notifications}
    tool = {"driver": {"name": "soundings lint_spec", "rules": rules}}
    run = {"tool": tool, "invocations": [invocation], "results": results}
    return {"version": "2.1.0", "runs": [run]}


def _build_location(location: Location) -> dict[str, object]:
    artifact = {"uri": quote(os.fsencode(os.path.relpath(location.file)))}
    region = {"startLine": location.line, "snippet": {"text": location.text}}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _escape_message(text: str) -> str:
    """Escape the characters that SARIF reads as a link or a placeholder."""
    return text.translate(str.maketrans({"[": r"\[", "]": r"\]", "{": "{{", "}": "}}"}))
