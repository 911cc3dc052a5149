from rest_framework.request import Request

from core.accounts import get_record
from core.http.api import Router
from core.http.pagination import paginate_by_cursor
from core.schemas import Page, PageQuery
from oi_app.api.governed import GovernedRouter
from oi_app.governance import actions
from oi_app.models import Receipt
from oi_app.schemas.responses import GenomeResponse, ReceiptResponse
from oi_app.services import consent, genomes, receipts
from oi_app.services.pipeline import Call, Reply, enforce_governance


def _convert_receipt(receipt: Receipt) -> ReceiptResponse:
    return ReceiptResponse.model_validate(receipts.serialize_receipt(receipt))


@enforce_governance(actions.READ_RECEIPTS)
def list_receipts(
    call: Call, request: PageQuery, http_request: Request
) -> Reply[Page[ReceiptResponse]]:
    """List the receipts, newest first."""
    rows = receipts.query_receipts(call.account)
    return Reply(paginate_by_cursor(http_request, request, rows, _convert_receipt, ["-sequence"]))


@enforce_governance(actions.READ_RECEIPTS)
def read_receipt(call: Call) -> Reply[ReceiptResponse]:
    """Read a receipt."""
    return Reply(
        _convert_receipt(get_record(receipts.query_receipts(call.account), call.request["id"]))
    )


router = GovernedRouter()
router.add_operation("GET", "oi/consent", consent.get_consent)
router.add_operation("POST", "oi/consent", consent.update_consent)
router.add_operation("GET", "oi/receipts", list_receipts)
router.add_operation("GET", "oi/receipts/<str:id>", read_receipt)

# Outside the pipeline, so that a client that the genome denies can still learn why.
genome_router = Router()


@genome_router.get("genome")
def read_genome() -> GenomeResponse:
    """Describe the active genome."""
    return GenomeResponse.model_validate(genomes.describe_genome())
