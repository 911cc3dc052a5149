"""Everything that a release offers to other programs, as one fact a line.

A later release must state each fact too, and may require nothing new of what was there.
"""

import ast
import asyncio
import re
import tomllib
from pathlib import Path

from django.contrib.auth.models import User
from django.core.management import get_commands, load_command_class
from drf_spectacular.generators import SchemaGenerator

import config
from core.accounts import Caller

ROOT = Path(config.__file__).parents[1]
APPS = ("signals_app", "oi_app", "interrogation_app")
REQUIRED = " is required"


def collect_facts(build_mcp_server):
    parts = [
        iter_route_facts(),
        iter_command_facts(),
        iter_setting_facts(),
        iter_tool_facts(build_mcp_server),
    ]
    return {fact for part in parts for fact in part}


def iter_schema_facts(location, schema, root_schema, *, is_input, visited_references=()):
    """The fields, types and choices of a JSON schema, flat."""
    if reference := schema.get("$ref"):
        if reference not in visited_references:
            schema = root_schema
            for step in reference.split("/")[1:]:
                schema = schema[step]
            yield from iter_schema_facts(
                location,
                schema,
                root_schema,
                is_input=is_input,
                visited_references=(*visited_references, reference),
            )
        return
    yield location
    types = schema.get("type", [])
    yield from (
        f"{location} may be {kind}" for kind in ([types] if isinstance(types, str) else types)
    )
    yield from (f"{location} may be {choice!r}" for choice in schema.get("enum", []))
    # A nullable choice is either an enum that lists null, or a union with the null type.
    yield from [f"{location} may be None"] * (types == "null")
    if is_input:
        yield from (f"{location}.{name}{REQUIRED}" for name in schema.get("required", []))
    children = [
        (f"{location}.{name}", child) for name, child in schema.get("properties", {}).items()
    ]
    children += [
        (location, child) for kind in ("allOf", "anyOf", "oneOf") for child in schema.get(kind, [])
    ]
    children += [(f"{location}.*", schema["items"])] if "items" in schema else []
    for child_location, child in children:
        yield from iter_schema_facts(
            child_location,
            child,
            root_schema,
            is_input=is_input,
            visited_references=visited_references,
        )


def iter_route_facts():
    root_schema = SchemaGenerator().get_schema(public=True)
    for path, operations in root_schema["paths"].items():
        for method, operation in operations.items():
            yield (route := f"{method.upper()} {re.sub(r'{[^}]+}', '{}', path)}")
            for parameter in (p for p in operation.get("parameters", []) if p["in"] != "path"):
                location = f"{route}.{parameter['in']}-{parameter['name']}"
                yield from iter_schema_facts(
                    location, parameter["schema"], root_schema, is_input=True
                )
                yield from [location + REQUIRED] * parameter.get("required", False)
            bodies = {"body": operation.get("requestBody", {})} | operation["responses"]
            for name, body in ((n, b) for n, b in bodies.items() if n == "body" or n[0] == "2"):
                for kind, content in body.get("content", {}).items():
                    location = f"{route} {name} {kind}"
                    yield from iter_schema_facts(
                        location, content["schema"], root_schema, is_input=name == "body"
                    )


def iter_command_facts():
    for name, app in get_commands().items():
        if app.partition(".")[0] in ("core", *APPS):
            parser = load_command_class(app, name).create_parser("soundings", name)
            yield from iter_argument_facts(f"command {name}", parser)


def iter_argument_facts(location, parser):
    yield location
    # argparse has no public way to list a parser's arguments.
    actions = parser._actions
    positional = [action for action in actions if not action.option_strings]
    for action in actions:
        for name in action.option_strings or [f"argument {positional.index(action)}"]:
            yield f"{location}.{name}"
            yield from [f"{location}.{name}{REQUIRED}"] * action.required
            yield from (f"{location}.{name} may be {choice}" for choice in action.choices or ())
        for name, subparser in action.choices.items() if isinstance(action.choices, dict) else ():
            if hasattr(subparser, "_actions"):
                yield from iter_argument_facts(f"{location} {name}", subparser)


def iter_setting_facts():
    source = ast.parse((ROOT / "config" / "settings.py").read_text())
    for node in ast.walk(source):
        if isinstance(node, ast.Constant) and re.fullmatch(
            r"(SOUNDINGS|ANTHROPIC|DATABASE)_[A-Z_]+", str(node.value)
        ):
            yield f"setting {node.value}"
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    yield from (f"extra {name}" for name in project["optional-dependencies"])


def iter_tool_facts(build_mcp_server):
    server = build_mcp_server(Caller.create_local(User(pk=1), "mcp"))
    for tool in asyncio.run(server.list_tools()):
        yield from iter_schema_facts(
            f"tool {tool.name}", tool.input_schema, tool.input_schema, is_input=True
        )
        if output_schema := tool.output_schema:
            yield from iter_schema_facts(
                f"tool {tool.name} reply", output_schema, output_schema, is_input=False
            )
    yield from (f"prompt {prompt.name}" for prompt in asyncio.run(server.list_prompts()))


def find_breaking_changes(released, current):
    """Return the facts that are gone, and new requirements on what the release already had."""
    removed = [fact for fact in released - current if not fact.endswith(REQUIRED)]
    required = [
        fact
        for fact in current - released
        if fact.endswith(REQUIRED) and fact.rpartition(".")[0] in released
    ]
    return sorted(removed + required)
