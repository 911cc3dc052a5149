"""Records that only the product uses. Some hold users' text, so none of their content is shown."""

from core.admin.base import register_internal_models
from oi_app.models import FormerStaff, Graph, Revision, StoredReply, Tombstone
from oi_app.models.retrieval import ConversationTerm, Embedding, Vector

register_internal_models(Graph, account_field="account", list_display=["account", "revision"])
register_internal_models(FormerStaff, account_field="account")
register_internal_models(
    ConversationTerm,
    Embedding,
    Revision,
    StoredReply,
    Tombstone,
    Vector,
    account_field="graph__account",
    fields=["graph"],
)
