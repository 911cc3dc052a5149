"""Finding one's way about OI's admin."""

from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from oi_app.governance.genome import sign_genome
from oi_app.models import Edge, Node, Receipt
from oi_app.services import genomes, keys
from tests.oi.asking import add_edge, add_node, attempt

ADMIN = "/admin/oi_app"
NODES, EDGES, RECEIPTS = f"{ADMIN}/node/", f"{ADMIN}/edge/", f"{ADMIN}/receipt/"
CHAINS, CONSENT, GENOMES = f"{ADMIN}/chain/", f"{ADMIN}/consent/", f"{ADMIN}/genome/"


def deny(*names):
    genomes.activate_genome(
        document=sign_genome(genomes.draft_genome(deny=names), keys.get_signing_key())
    )


def page_of(id, page="change"):
    return f"{NODES}{Node.objects.get(public_id=id).pk}/{page}/"


def last_receipt():
    return Receipt.objects.values_list("action", "decision").latest("created_at")


def fill(client, text):
    """A memory with `text` wherever a user's text can go."""
    content = {"type": text, "data": {"name": text, text: [text]}, "metadata": {text: text}}
    add_node(client, f"{text} 1", idempotency_key=text, **content)
    add_node(client, f"{text} 2", supersedes=f"{text} 1", **content)
    add_edge(client, f"{text} 1", f"{text} 2", id=text, type=text, metadata={text: text})
    attempt(client, text, conversation_id=text)


def every_page():
    """The address of each list and of each page of each record."""
    addresses = ["/admin/", f"{NODES}add/", f"{NODES}erase/", f"{NODES}interpret/"]
    addresses += ["/admin/autocomplete/?app_label=oi_app&model_name=edge&field_name=source"]
    for model in apps.get_app_config("oi_app").get_models():
        base = f"{ADMIN}/{model._meta.model_name}/"
        pages = ["change", "history", *{Node: ["edit", "delete"], Edge: ["delete"]}.get(model, [])]
        pks = model.objects.values_list("pk", flat=True)[:2]
        addresses += [base, *(f"{base}{pk}/{page}/" for pk in pks for page in pages)]
    for node in Node.objects.all():
        query = f"?account={node.graph_id}&node={node.pk}"
        addresses += [f"{EDGES}{query}", f"{EDGES}add/{query}", f"{NODES}?account={node.graph_id}"]
    return addresses


def pages_showing(client, text):
    pages = {address: client.get(address, follow=True).text for address in every_page()}
    return [address for address, page in pages.items() if text.lower() in page.lower()]


def preview_document(staff, account, name, text):
    form = {"account": account.pk, "file": SimpleUploadedFile(name, text.encode())}
    return staff.post(f"{ADMIN}/document/add/", form)


def confirm_document(staff, page, **fields):
    form = {"upload": page.context["upload"].pk, "preview_state": page.context["preview"].state}
    return staff.post(f"{ADMIN}/document/confirm/", form | fields, follow=True)
