"""Commands import slow libraries lazily."""

import subprocess
import sys

HEAVY_MODULES = {
    *("anthropic", "openai", "mcp", "onnx", "onnxruntime", "tokenizers", "huggingface_hub"),
    *("numpy", "openpyxl", "docx", "pypdfium2", "typst", "tree_sitter"),
    *("faster_whisper", "av", "torch"),
}
# Only some commands need these, so settings, models and hooks must not import them.
COMMAND_ONLY_MODULES = {"pydantic", "psycopg", "rich", "yaml", "lxml", "rest_framework.serializers"}
SCRIPT = """
import os, sys
os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
import django
from django.core.management import get_commands, load_command_class
django.setup()
print("setup", *sys.modules)
for name, app in get_commands().items():
    if app in django.conf.settings.OUR_APPS:
        before = set(sys.modules)
        load_command_class(app, name).create_parser("soundings", name)
        print(name, *set(sys.modules) - before)
"""


def test_heavy_libraries_are_imported_on_first_use(bare_instance):
    env = bare_instance.env | {"DATABASE_URL": ""}
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], env=env, text=True)
    imported = {name: set(modules) for name, *modules in map(str.split, output.splitlines())}
    assert {"setup", "serve", "lint_spec"} <= set(imported)
    assert imported["setup"] & COMMAND_ONLY_MODULES == set()
    assert {
        name: loaded & HEAVY_MODULES for name, loaded in imported.items() if loaded & HEAVY_MODULES
    } == {}
