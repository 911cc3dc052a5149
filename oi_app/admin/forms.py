"""Forms that build the request of a governed operation, which validates it."""

import hashlib
from collections.abc import Iterable
from itertools import islice
from typing import Any

from django import forms
from django.http import HttpRequest

from core.admin.forms import AccountForm, get_form_data
from core.http.forms import MultilineCharField
from oi_app.admin import json_form
from oi_app.admin.node_display import format_choice_label, format_key, truncate_text
from oi_app.models import Node
from oi_app.records import format_timestamp
from oi_app.retrieval.terms import iter_values
from oi_app.services.nodes import serialize_node

MAX_EDITABLE_VALUES = 200
DATETIME_HELP_TEXT = "Such as 2024-05-01 or 2024-05-01 14:30, in UTC."


def _build_textarea(text: str = "") -> forms.Textarea:
    return forms.Textarea({"rows": min(12, 2 + text.count("\n") + len(text) // 80), "dir": "auto"})


def _build_node_id_field(label: str, **options: Any) -> forms.CharField:
    # An id may begin or end with a space.
    return forms.CharField(label=label, strip=False, **options)


class MemoryForm(AccountForm):
    def to_request(self) -> dict[str, Any]:
        values = self.cleaned_data.items()
        return {
            name: value for name, value in values if name != "account" and value not in ("", None)
        }


class EraseForm(MemoryForm):
    id = _build_node_id_field("The node's id")


class EdgeForm(MemoryForm):
    source = _build_node_id_field("From", widget=forms.Select)
    type = forms.CharField(help_text="How the first relates to the second, such as part_of.")
    target = _build_node_id_field("To", widget=forms.Select)

    def set_node_choices(self, nodes: Iterable[Node]) -> None:
        """Set the choices of both endpoints to `nodes`, which belong to the form's account."""
        self.fields["account"].widget = forms.HiddenInput()
        labels = {node.public_id: format_choice_label(node) for node in nodes}
        for name in ("source", "target"):
            node_id = self[name].value()
            current = {node_id: truncate_text(node_id, 80)} if node_id else {}
            self.fields[name].widget.choices = [("", "Choose a node"), *(current | labels).items()]


class DocumentForm(forms.Form):
    name = forms.CharField(
        required=False,
        help_text="The file's own by default. A corrected version replaces its document.",
    )
    replace = forms.BooleanField(
        required=False, help_text="Overwrite a document of this name even if it is unrelated."
    )


class InterpretForm(MemoryForm):
    query_field = "text"

    text = MultilineCharField(label="Question", widget=forms.Textarea({"rows": 3, "dir": "auto"}))
    answer = forms.BooleanField(label="Find the answer", initial=True, required=False)
    limit = forms.IntegerField(
        label="Most nodes to cite", initial=5, min_value=1, max_value=100, required=False
    )
    retrieval = forms.ChoiceField(
        label="Match by",
        choices={"": "Automatic", "lexical": "Words", "hybrid": "Words and meaning"},
        required=False,
    )
    expand = forms.TypedChoiceField(
        label="Follow edges",
        choices={"": "Automatic", 0: "No", 1: "One step", 2: "Two steps"},
        coerce=int,
        required=False,
    )
    syntax = forms.ChoiceField(
        label="Read the text as",
        choices={"plain": "Plain words", "query": 'A query, with AND, OR, NOT and "phrases"'},
        required=False,
    )
    as_of = forms.CharField(label="As of", required=False, help_text=DATETIME_HELP_TEXT)
    conversation_id = forms.CharField(
        label="Conversation",
        required=False,
        max_length=150,
        help_text="Under the same name, the words of your earlier turns carry over.",
    )

    def list_option_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in ("account", "text", "answer")]

    def has_options(self) -> bool:
        defaults = {"syntax": "plain", "limit": "5"}
        return any(
            field.data not in (None, "", defaults.get(field.name))
            for field in self.list_option_fields()
        )


class NodeFields(forms.Form):
    """The fields shared by the forms that add and edit a node."""

    type = forms.CharField(help_text="Such as person, fact or concept.")
    valid_from = forms.CharField(required=False, help_text=DATETIME_HELP_TEXT)
    valid_to = forms.CharField(label="Valid until", required=False)
    supersedes = _build_node_id_field(
        "Supersedes",
        required=False,
        help_text="The id of a node that stops being valid when this one starts.",
    )


class NewNodeForm(MemoryForm, NodeFields):
    id = forms.CharField(required=False, help_text="Leave it empty to have one made.")
    name = forms.CharField(required=False, help_text="What it is called, if anything.")
    text = MultilineCharField(required=False, widget=forms.Textarea({"rows": 5, "dir": "auto"}))
    field_order = ["account", "type", "name", "text", "id"]

    def clean(self) -> None:
        if not (self.cleaned_data.get("name") or self.cleaned_data.get("text")):
            self.add_error("text", "Give the node a name or a text.")

    def to_request(self) -> dict[str, Any]:
        body = super().to_request()
        data = {key: body.pop(key) for key in ("name", "text") if key in body}
        return body | {"data": data}


class EditNodeForm(NodeFields):
    """One field per JSON value of the node. Unchanged values keep their stored form."""

    new_name = forms.CharField(label="Name of a new field", required=False)
    new_text = MultilineCharField(label="Its text", required=False, widget=_build_textarea())
    revision = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest, node: Node) -> None:
        self.body = serialize_node(node)
        self.body["valid_to"] = format_timestamp(node.stated_valid_to)
        super().__init__(get_form_data(request), initial=self.body | {"revision": node.revision})
        self.content = {part: self.body[part] for part in ("data", "metadata")}
        leaves = list(islice(json_form.iter_leaves(self.content), MAX_EDITABLE_VALUES + 1))
        self.is_partial = len(leaves) > MAX_EDITABLE_VALUES
        self.paths = dict(
            self._add_value_field(path, leaf) for path, leaf in leaves[:MAX_EDITABLE_VALUES]
        )
        self.order_fields(["type", *self.paths, "new_name", "new_text"])

    def _add_value_field(self, path: json_form.Path, leaf: object) -> tuple[str, json_form.Path]:
        # Named by its path, so that a stale form cannot show one value under another's label.
        name = "value_" + hashlib.sha256(repr(path).encode()).hexdigest()[:16]
        steps = path[1:] if path[0] == "data" else path
        labels = (format_key(step) if isinstance(step, str) else str(step + 1) for step in steps)
        text = json_form.format_leaf(leaf)
        self.fields[name] = MultilineCharField(
            label=truncate_text(", ".join(labels), 120) or "Text",
            initial=text,
            required=False,
            widget=_build_textarea(text),
            help_text="One item to a line." if isinstance(leaf, list) else "",
        )
        return name, path

    def clean(self) -> None:
        name, text = self.cleaned_data.get("new_name"), self.cleaned_data.get("new_text")
        if bool(name) != bool(text):
            self.add_error("new_name", "A new field needs both a name and a text.")
        elif name and not isinstance(self.body["data"], dict):
            self.add_error("new_name", "This node is a plain text or list, with no named fields.")
        elif name and name in self.body["data"]:
            self.add_error("new_name", "The node already has a field of that name.")
        elif (
            not self.errors
            and self.body["data"]
            and not any(iter_values(self.to_request()["data"]))
        ):
            self.add_error(None, "That would leave the node empty. To remove it, erase it.")

    def to_request(self) -> dict[str, Any]:
        values = self.cleaned_data
        changed = [name for name in self.changed_data if name in self.data]
        texts = {self.paths[name]: values[name] for name in changed if name in self.paths}
        content = {"data": {}} | json_form.apply_edits(self.content, texts)
        if values["new_name"]:
            content["data"][values["new_name"]] = values["new_text"]
        fields = {name: values[name] or None for name in changed if name in NodeFields.base_fields}
        return {"id": self.body["id"]} | fields | content
