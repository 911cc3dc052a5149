"""Keyed hashes of removed records, by which an import avoids restoring them."""

import hashlib
import json
import zlib
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import pairwise

from django.contrib.auth.models import User
from django.db.models import F, Q
from django.utils.crypto import salted_hmac
from rapidfuzz import fuzz

from core.nlp.quotations import normalize_quotation
from signals_app.formats.entries import Identity, compute_identity
from signals_app.models import Fragment, FragmentVersion, MotifLink, Recollection, Removal

# Shorter texts recur by chance, so they do not identify a recollection without its contributor.
MIN_DISTINCTIVE_LENGTH = 20
MIN_SIMILARITY = 85
CANDIDATE_COUNT = 3
# A fingerprint is a 1-bit MinHash of a text's character shingles, stored as a `Removal.digest`.
FINGERPRINT_PREFIX = "~"
FINGERPRINT_BITS = 248
SHINGLE_LENGTH = 4
# The expected Hamming distance at a Jaccard similarity of 0.4.
MAX_FINGERPRINT_DISTANCE = 74
# A fragment that was created as private is not marked `withdrawn`.
WITHHELD = Q(withdrawn=True) | Q(status=Fragment.Status.PRIVATE)


def compute_keyed_hash(account_id: int, *parts: object) -> str:
    """Return an HMAC of `parts`, so that checking a guess requires the secret key."""
    value = json.dumps([account_id, *parts], default=str)
    return salted_hmac("interact.removal", value, algorithm="sha256").hexdigest()


class Fingerprinter:
    """Keyed similarity hashes. 31 bytes per text are too few to reconstruct its words."""

    def __init__(self, account_id: int) -> None:
        import numpy as np

        key = compute_keyed_hash(account_id, "fingerprint").encode()
        stream = hashlib.shake_256(key).digest(8 * FINGERPRINT_BITS)
        self._salts, multipliers = np.frombuffer(stream, "<u4").reshape(2, -1)
        self._multipliers = multipliers | 1

    def compute_fingerprint(self, text: str) -> bytes:
        import numpy as np

        text = f" {_normalize_text(text)} ".ljust(SHINGLE_LENGTH)
        shingles = {text[i : i + SHINGLE_LENGTH] for i in range(len(text) - SHINGLE_LENGTH + 1)}
        hashes = np.array([zlib.crc32(shingle.encode()) for shingle in shingles], np.uint32)
        minima = ((hashes[:, None] ^ self._salts) * self._multipliers).min(axis=0)
        return np.packbits(np.bitwise_count(minima) & 1).tobytes()


def get_identity(version: Recollection) -> Identity:
    return compute_identity(version.content, version.contributor_name, version.contributor_relation)


class RemovalIndex:
    """Looks up whether a record was deleted or withdrawn. With no account, it is empty."""

    def __init__(self, account: User | None) -> None:
        self._account = account.pk if account else 0
        removals = Removal.objects.filter(account=self._account)
        self._digests = set(removals.values_list("digest", flat=True))
        self._fingerprints = [int(d[1:], 16) for d in self._digests if d[0] == FINGERPRINT_PREFIX]

    def contains_fragment(self, identity: Identity) -> bool:
        """Return whether it was deleted. A distinctive text matches under any contributor."""
        is_distinctive = len(identity[0]) >= MIN_DISTINCTIVE_LENGTH
        return self._has_digest(identity) or (is_distinctive and self.is_text_deleted(identity[0]))

    def is_text_deleted(self, text: str) -> bool:
        return bool(self._digests) and self._has_digest("deleted text", _normalize_text(text))

    def matches_deleted_text(self, text: str) -> bool:
        """Return whether `text` is a copy or a near copy of a deleted fragment."""
        if self._fingerprints:
            fingerprint = int.from_bytes(self._fingerprinter.compute_fingerprint(text))
            distance = min((fingerprint ^ other).bit_count() for other in self._fingerprints)
            if distance <= MAX_FINGERPRINT_DISTANCE:
                return True
        return self.is_text_deleted(text)

    @cached_property
    def _fingerprinter(self) -> Fingerprinter:
        return Fingerprinter(self._account)

    def contains_withdrawal(self, identity: Identity) -> bool:
        """Return whether this text was withdrawn, in any source and under any contributor."""
        return self._has_digest("withdrawn", identity) or (
            bool(self._withdrawn_texts) and _normalize_text(identity[0]) in self._withdrawn_texts
        )

    @cached_property
    def _withdrawn_texts(self) -> set[str]:
        withdrawn = Fragment.objects.filter(WITHHELD, account=self._account)
        return set(map(_normalize_text, withdrawn.values_list("content", flat=True)))

    def _has_digest(self, *parts: object) -> bool:
        return bool(self._digests) and compute_keyed_hash(self._account, *parts) in self._digests

    def contains_link(self, fragment_id: object, signal_id: object, link_type: str) -> bool:
        link = fragment_id, signal_id, link_type
        return self._has_digest(*link)

    def contains_signal(self, name_key: str) -> bool:
        return self._has_digest(name_key)


class WithheldTextIndex:
    """Texts that were withdrawn or edited, for recognising a corrected row of a spreadsheet.

    Fragments in `matched_ids` are excluded: the file still has their rows, uncorrected.
    """

    def __init__(self, account: User, matched_ids: Collection[object]) -> None:
        withdrawn = Fragment.objects.filter(WITHHELD, account=account)
        versions = FragmentVersion.objects.filter(fragment__account=account).exclude(
            content=F("fragment__content"),
            contributor_name=F("fragment__contributor_name"),
            fragment__withdrawn=False,
        )
        rows = [
            *withdrawn.values_list("pk", "content"),
            *versions.values_list("fragment", "content"),
        ]
        self._texts = {_normalize_text(text) for pk, text in rows if pk not in matched_ids}
        self._text_by_term = {
            term: text for text in sorted(self._texts) for term in _list_terms(text)
        }

    def has_match(self, text: str) -> bool:
        if not self._texts:
            return False
        text = _normalize_text(text)
        votes = Counter(filter(None, map(self._text_by_term.get, _list_terms(text))))
        for candidate, _ in votes.most_common(CANDIDATE_COUNT):
            is_distinctive = min(len(text), len(candidate)) >= MIN_DISTINCTIVE_LENGTH
            scorer = fuzz.partial_ratio if is_distinctive else fuzz.ratio
            if scorer(text, candidate, score_cutoff=MIN_SIMILARITY):
                return True
        return text in self._texts


def _normalize_text(text: str) -> str:
    return normalize_quotation(text) or text


def _list_terms(text: str) -> list[object]:
    words = text.split()
    return [*words, *pairwise(words)]


def record_fragment_removal(fragment: Fragment) -> None:
    """Record every version of `fragment`, since an older file may contain any of them."""
    versions = [fragment, *FragmentVersion.objects.filter(fragment=fragment)]
    _store_removals(fragment.account_id, ([get_identity(version)] for version in versions))
    _store_removals(
        fragment.account_id, (["deleted text", _normalize_text(v.content)] for v in versions)
    )
    fingerprinter = Fingerprinter(fragment.account_id)
    fingerprints = (fingerprinter.compute_fingerprint(v.content).hex() for v in versions)
    _store_digests(fragment.account_id, (FINGERPRINT_PREFIX + each for each in fingerprints))


def record_withdrawal(fragment: Fragment) -> None:
    _store_removals(fragment.account_id, [["withdrawn", get_identity(fragment)]])


def record_link_removals(account_id: int, links: Iterable[MotifLink]) -> None:
    _store_removals(account_id, ([k.fragment_id, k.signal_id, k.link_type] for k in links))


def record_signal_removal(account_id: int, name_keys: Iterable[str]) -> None:
    _store_removals(account_id, ([key] for key in name_keys))


def _store_removals(account_id: int, records: Iterable[list[object]]) -> None:
    _store_digests(account_id, (compute_keyed_hash(account_id, *parts) for parts in records))


def _store_digests(account_id: int, digests: Iterable[str]) -> None:
    rows = [Removal(account_id=account_id, digest=digest) for digest in digests]
    Removal.objects.bulk_create(rows, ignore_conflicts=True)
