"""Parse untrusted XML without resolving entities."""

from lxml import etree

from core.documents import limits
from core.documents.limits import UnreadableDocument

type Element = etree._Element


def parse_xml(data: bytes, encoding: str | None = None) -> Element:
    limits.enforce_limit(limits.MAX_TAGS, data.count(b"<"), "tags")
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableDocument(f"The XML is damaged: {error.msg}.") from None


def get_local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def get_attribute(element: Element, name: str) -> str:
    """Return the attribute `name` in any namespace, or an empty string."""
    return next((value for key, value in element.items() if key.endswith("}" + name)), "")
