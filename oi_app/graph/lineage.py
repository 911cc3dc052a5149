"""The validity of nodes that supersede one another.

A node ends at its stated end, or when anything begins that supersedes it, directly or through
others. Of two successors to one node, the later ends the earlier. So one line of facts has one
answer at any time, unless two of them begin at the same moment.
"""

from bisect import bisect_right
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

MIN_DATETIME = datetime.min.replace(tzinfo=UTC)
MAX_DATETIME = datetime.max.replace(tzinfo=UTC)


class Version(NamedTuple):
    key: int
    supersedes: int | None
    valid_from: datetime | None
    stated_valid_to: datetime | None
    valid_to: datetime | None

    @property
    def start(self) -> datetime:
        return self.valid_from or MIN_DATETIME


def group_lineages(versions: Iterable[Version]) -> list[list[Version]]:
    """Group versions by root node, each in topological order."""
    successors: dict[int | None, list[Version]] = {}
    for version in sorted(versions):
        successors.setdefault(version.supersedes, []).append(version)
    lineages = [[root] for root in successors.get(None, [])]
    for family in lineages:
        for version in family:
            family.extend(successors.get(version.key, []))
    return lineages


def _compute_supersession_times(family: list[Version]) -> dict[int | None, datetime]:
    earliest: dict[int | None, datetime] = {}
    for each in reversed(family):
        own = min(each.start, earliest.setdefault(each.key, MAX_DATETIME))
        earliest[each.supersedes] = min(own, earliest.get(each.supersedes, MAX_DATETIME))
    return earliest


def compute_validity_ends(family: list[Version]) -> dict[int, datetime | None]:
    superseded = _compute_supersession_times(family)
    # One that was superseded from before it began never held, and ends no other.
    starts = [
        *sorted(each.start for each in family if superseded[each.key] > each.start),
        MAX_DATETIME,
    ]
    end_times = {}
    for each in family:
        following = starts[min(bisect_right(starts, each.start), len(starts) - 1)]
        end = max(
            each.start, min(each.stated_valid_to or MAX_DATETIME, superseded[each.key], following)
        )
        end_times[each.key] = None if end == MAX_DATETIME else end
    return end_times


def sort_versions(family: list[Version]) -> list[Version]:
    """Sort oldest first. A version that was never valid precedes its successor."""
    superseded = _compute_supersession_times(family)
    return sorted(family, key=lambda each: min(each.start, superseded[each.key]))
