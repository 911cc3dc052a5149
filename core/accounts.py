"""Accounts, API keys and caller identity."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db.models import Exists, ManyToOneRel, Model, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.text import capfirst

from core.errors import Forbidden, InvalidRequest, NotFound, Unauthenticated
from core.models import SCOPES, Key

DEFAULT_ACCOUNT = "local"
DEMO_ACCOUNT = "demo"
MAX_KEY_DAYS = 36_500
# SQL, because compiling the equivalent queryset costs about a fifth of a lexical search request.
_USABLE_KEY_SQL = """
    SELECT core_key.*, auth_user.username
    FROM core_key JOIN auth_user ON auth_user.id = core_key.account_id
    WHERE core_key.prefix = %s AND NOT core_key.revoked AND auth_user.is_active
"""


@dataclass(frozen=True)
class Caller:
    """The acting identity and its account. `actor` keys rate limits and appears in receipts."""

    account: User
    actor: str
    scopes: frozenset[str] = frozenset(SCOPES)

    @classmethod
    def create_local(cls, account: User, channel: str) -> Caller:
        """Create a caller with no key. `channel` is "cli", "mcp", "link" or "staff:<user ID>"."""
        return cls(account, f"{channel}@{account.pk}")

    @property
    def is_local_process(self) -> bool:
        """Whether this is a command or the stdio MCP server, which can open the database itself."""
        return self.actor.partition("@")[0] in ("cli", "mcp")

    def require_scope(self, scope: str) -> None:
        if scope not in self.scopes:
            raise Forbidden(
                f"This key lacks the {scope!r} scope. Use a key that has it.", code="SCOPE_MISSING"
            )


def get_account(name: str) -> User:
    try:
        return User.objects.get(username=name)
    except User.DoesNotExist:
        raise NotFound(
            f"There is no account named {name!r}. `soundings create_key NAME` creates one."
        ) from None


def ensure_account(name: str) -> User:
    try:
        User._meta.get_field("username").clean(name, None)
    except ValidationError as error:
        raise InvalidRequest.from_field("account", " ".join(error.messages)) from None
    similar_names = list(
        User.objects.filter(username__iexact=name).values_list("username", flat=True)
    )
    if similar_names and name not in similar_names:
        raise InvalidRequest.from_field(
            "account", f"{similar_names[0]!r} differs only in case. Did you mean it?"
        )
    return User.objects.get_or_create(username=name, defaults={"password": make_password(None)})[0]


def list_account_names() -> list[str]:
    return sorted(exclude_unused_logins(User.objects.all()).values_list("username", flat=True))


def exclude_unused_logins(users: QuerySet[User]) -> QuerySet[User]:
    """Return `users` without the admin logins that own no records."""
    is_account = Q(is_staff=False, is_superuser=False)
    for relation in User._meta.get_fields(include_hidden=True):
        # One-to-one rows hold settings and counters, which do not imply stored data.
        if isinstance(relation, ManyToOneRel) and relation.one_to_many:
            field = relation.field
            if field.name == "account":
                is_account |= Q(Exists(field.model._base_manager.filter(account=OuterRef("pk"))))
    return users.filter(is_account)


def issue_key(
    *,
    account: User,
    scopes: Iterable[str] = SCOPES,
    name: str = "",
    days: int | None = None,
) -> str:
    """Store a new key's hash and return the key, which cannot be shown again."""
    requested_scopes = set(scopes)
    if not requested_scopes or not requested_scopes <= set(SCOPES):
        raise InvalidRequest.from_field("scopes", f"Choose one or more of {', '.join(SCOPES)}.")
    if days is not None and not 1 <= days <= MAX_KEY_DAYS:
        raise InvalidRequest.from_field("days", f"Choose from 1 to {MAX_KEY_DAYS}.")
    _, key = Key.objects.create_key(
        account=account,
        name=(name or account.username)[:50],
        scopes=[scope for scope in SCOPES if scope in requested_scopes],
        expiry_date=timezone.now() + timedelta(days=days) if days else None,
    )
    return key


def revoke_keys(keys: QuerySet[Key]) -> int:
    return keys.filter(revoked=False).update(revoked=True)


def authenticate_key(secret: str) -> Caller:
    key = next(iter(Key.objects.raw(_USABLE_KEY_SQL, [secret.partition(".")[0]])), None)
    if key is None or not key.is_valid(secret):
        raise Unauthenticated("This key is unknown or revoked. Ask the operator for another.")
    if key.has_expired:
        raise Unauthenticated("This key has expired. Ask the operator for another.")
    # `raw` sets the extra column as an attribute. The account's other fields are deferred.
    username = vars(key)["username"]
    account = User.from_db(key._state.db, ["id", "username"], [key.account_id, username])
    return Caller(account, f"key:{key.prefix}", frozenset(key.scopes))


def get_record[M: Model](records: QuerySet[M], id: object) -> M:
    """Return the record with `id`, or raise NotFound. `records` must be scoped to one account."""
    try:
        return records.get(pk=id)
    except ObjectDoesNotExist, ValidationError:
        model_name = records.model._meta.verbose_name
        raise NotFound(f"{capfirst(model_name)} {str(id)[:100]!r} not found.") from None
