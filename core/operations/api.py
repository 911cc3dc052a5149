"""The health and metrics routes."""

from typing import Literal

from django.http import HttpResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from rest_framework.response import Response

from core.http.api import ApiView, Router
from core.http.error_responses import translate_and_log
from core.observability import metrics
from core.operations import deployment
from core.schemas import ResponseModel


class PublicView(ApiView):
    authentication_classes = permission_classes = throttle_classes = ()


class Health(ResponseModel, extra="allow"):
    """Each app adds the state of its own dependencies."""

    status: Literal["healthy", "unhealthy"]
    database: str


public_router = Router(PublicView)
router = Router()


@public_router.get("health", responses={200: Health})
def get_health() -> Health | Response:
    """Probe the database and the data directory by writing to them, and verify the genome."""
    try:
        return Health.model_validate(deployment.check_health())
    except Exception as exception:
        return Response(
            {"status": "unhealthy"} | translate_and_log(exception).to_dict(), status=503
        )


@router.get("metrics", responses={200: {"text/plain": str}})
def get_metrics() -> HttpResponse:
    """This instance's counters and timings, in Prometheus format."""
    return HttpResponse(metrics.render_metrics(), content_type=CONTENT_TYPE_PLAIN_0_0_4)
