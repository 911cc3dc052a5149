"""Generate rows from a model's fields, so that tests cover models added later."""

import itertools
from datetime import timedelta

from django.db import models
from django.utils import timezone

from core.operations.account_data import get_owned_models

_counter = itertools.count(1000)


def get_account_rows(account):
    """Map each account-owned model to the rows of `account`."""
    return {
        model: model._base_manager.filter(**{lookup: account.pk}).order_by("pk")
        for model, lookup in get_owned_models().items()
    }


def fill_every_table(account, marker):
    """Create a row containing `marker` in each project table where `account` has none."""
    rows = get_account_rows(account)

    def get_or_create_row(model):
        existing_row = rows.get(model, model._base_manager).first()
        required_fields = [field for field in model._meta.concrete_fields if _is_required(field)]
        return existing_row or model._base_manager.create(
            **{field.name: get_field_value(field) for field in required_fields}
        )

    def get_field_value(field):
        if field.is_relation:
            return get_or_create_row(field.related_model)
        if field.choices:
            return field.flatchoices[0][0]
        return _generate_value(field, marker)

    for model in rows:
        if not model._meta.auto_created and model._meta.app_label != "admin":
            get_or_create_row(model)


def _is_required(field):
    has_default = field.has_default() and field.default is not None
    return not (field.null or has_default or field.auto_created or field.generated)


def _generate_value(field, marker):
    values_by_type = {
        models.BooleanField: False,
        models.DateField: timezone.now() + timedelta(days=1),
        models.IntegerField | models.FloatField: next(_counter),
        models.BinaryField: marker.encode(),
        models.JSONField: {},
        models.UUIDField: f"{next(_counter):032}",
    }
    text = marker[: field.max_length]
    return next(
        (value for field_type, value in values_by_type.items() if isinstance(field, field_type)),
        text,
    )
