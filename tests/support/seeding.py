"""Hypothesis adds the literals of every imported project module to its generated values.

Importing all modules first makes a seeded test independent of test order.
"""

import importlib
import pkgutil
from contextlib import suppress
from functools import cache

PACKAGES = ("core", "signals_app", "oi_app", "interrogation_app")


@cache
def load_every_module():
    for name in PACKAGES:
        for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
            with suppress(ModuleNotFoundError):  # It needs an extra.
                importlib.import_module(module.name)
    for name in ("config.urls", "config.cli"):
        importlib.import_module(name)
