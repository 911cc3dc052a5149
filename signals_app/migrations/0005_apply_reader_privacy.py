"""Apply the stricter masks and prompt visibility to existing archives."""

import re
from collections import defaultdict
from itertools import batched

import Stemmer
from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Q

# Shorter than the application's list, so this withholds at least what the application would.
# The next edit to a source recomputes its prompt states.
STOPWORDS = re.compile(
    "a|an|and|are|at|did|do|for|had|he|her|him|his|how|i|in|is|it|me|my|of|on|she|that|the|they|to"
    "|was|we|were|what|when|where|who|with|you|your|s|t"
)
# A word or, in a script without spaces, a character.
WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]|\w+")


def extract_terms(text: str, is_dialogue: bool) -> set[tuple[str, ...]]:
    words = WORD.findall(text.casefold())
    runs = [*zip(words, words[1:], words[2:], strict=False), *zip(words if is_dialogue else ())]
    stemmer = Stemmer.Stemmer("english")
    return {tuple(stemmer.stemWords(run)) for run in runs if not all(map(STOPWORDS.fullmatch, run))}


def invalidate_derived_data(apps: Apps, schema_editor: object) -> None:
    syntheses = apps.get_model("signals_app", "Synthesis").objects
    accounts = apps.get_model("signals_app", "Pseudonym").objects.values("account")
    syntheses.filter(account__in=accounts).update(stale=True)
    apps.get_model("signals_app", "SearchEntry").objects.filter(account__in=accounts).delete()
    degraded = Q(metadata__grouped_by="wording") | Q(metadata__dissent_checked=False)
    syntheses.filter(degraded).exclude(fragment_versions={}).update(awaits_models=True)


def withhold_prompts(apps: Apps, schema_editor: object) -> None:
    fragments = apps.get_model("signals_app", "Fragment").objects
    syntheses = apps.get_model("signals_app", "Synthesis").objects
    entries = apps.get_model("signals_app", "SearchEntry").objects
    versions = apps.get_model("signals_app", "FragmentVersion").objects
    groups = fragments.exclude(prompt="").values_list("account", "source").distinct()
    for account_id, source_id in list(groups):
        group = fragments.filter(account=account_id, source=source_id)
        history = defaultdict(list)
        for pk, content in versions.filter(fragment__in=group).values_list("fragment", "content"):
            history[pk].append(content)
        is_dialogue, withheld_ids = source_id is not None, []
        public_terms: set[tuple[str, ...]] = set()
        private_terms: set[tuple[str, ...]] = set()
        previous_prompt, is_withheld, follows_withdrawal = "", False, False
        for row in group.order_by("page", "line", "start_seconds", "created_at", "pk"):
            terms = extract_terms(row.prompt, is_dialogue)
            if row.prompt != previous_prompt:
                is_carried_over = is_withheld and row.prompt.startswith(previous_prompt)
                is_withheld = bool(row.prompt) and (
                    (is_dialogue and (follows_withdrawal or is_carried_over))
                    or bool((terms & private_terms) - public_terms)
                )
                follows_withdrawal = False
            follows_withdrawal |= row.withdrawn
            previous_prompt = row.prompt
            if is_withheld:
                withheld_ids.append(row.pk)
            else:
                public_terms |= terms
            if row.status != "published":
                history[row.pk].append(row.content)
            elif is_dialogue or history[row.pk]:
                public_terms |= extract_terms(row.content, is_dialogue)
            for text in history[row.pk]:
                private_terms |= extract_terms(text, is_dialogue) - public_terms
        for ids in batched(withheld_ids, 500):
            fragments.filter(pk__in=ids).update(prompt_state="withheld")
            entries.filter(fragment__in=ids).delete()
            syntheses.filter(signal__links__fragment__in=ids).update(stale=True)


class Migration(migrations.Migration):
    dependencies = [("signals_app", "0004_reader_privacy")]

    operations = [
        migrations.RunPython(invalidate_derived_data, migrations.RunPython.noop),
        migrations.RunPython(withhold_prompts, migrations.RunPython.noop),
    ]
