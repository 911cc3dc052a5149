"""Constellations for tests that need no database."""

from signals_app.services.composition import compose
from signals_app.synthesis.constellation import Constellation, Fragment, Link
from signals_app.synthesis.sections import iter_text_fields


def make_fragment(content, relation="", name="", link="expresses", effect=None, **fields):
    links = (Link(link, effect),)
    about = {"contributor_relation": relation, "contributor_name": name}
    return {"content": content, "links": links, **about, **fields}


def make_constellation(label, *fragments, **fields):
    """The fragments get the ids "0", "1" and so on."""
    made = (make_fragment(one) if isinstance(one, str) else one for one in fragments)
    numbered = tuple(Fragment(str(number), **one) for number, one in enumerate(made))
    return Constellation("signal", label, fragments=numbered, **fields)


def compose_quotes(signal, mode="ask_score", query=""):
    return compose(caller=None, constellation=signal, mode=mode, query=query, engine="quotes")


def join_texts(sections):
    return "\n".join(text for _, text in iter_text_fields(sections))


def get_register_ids(composition):
    return {frozenset(r["supporting_fragment_ids"]) for r in composition.sections["registers"]}
