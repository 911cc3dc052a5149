"""Decorators that expose a method of a `ScopedAdmin` as a page.

A permission is either a name, checked by the admin's `has_<name>_permission`, or a full
"app_label.codename". A route replaces Django's page of the same name. Unlike Django's forms, it
runs outside a transaction, so it may call a language model, and a denial's receipt is kept.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Route:
    name: str
    permissions: Sequence[str]
    has_record: bool
    post_permissions: Sequence[str] = ()
    post_only: bool = False

    def __call__[F: Callable[..., object]](self, method: F) -> F:
        vars(method)["route"] = self
        return method


def model_route(name: str, *permissions: str, post_permissions: Sequence[str] = ()) -> Route:
    """Serve `method(request)` at `<model>/<name>/`."""
    return Route(name, permissions, False, post_permissions)


def record_route(
    name: str, *permissions: str, post_permissions: Sequence[str] = (), post_only: bool = False
) -> Route:
    """Serve `method(request, record)` at `<model>/<id>/<name>/`."""
    return Route(name, permissions, True, post_permissions, post_only)


def iter_routes(admin_class: type) -> Iterator[tuple[str, Route]]:
    """Yield the name and route of each decorated method, including inherited ones."""
    for base in admin_class.__mro__:
        for method_name, method in vars(base).items():
            if isinstance(route := getattr(method, "route", None), Route):
                yield method_name, route
