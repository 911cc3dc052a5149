from rest_framework.request import Request

from core.accounts import Caller
from core.http.api import Router
from core.http.pagination import paginate_by_cursor
from core.jobs import services
from core.jobs.schemas import JobQuery, JobResponse
from core.schemas import Page

router = Router()


@router.get("api/jobs")
def list_jobs(caller: Caller, request: Request, query: JobQuery) -> Page[JobResponse]:
    """List the account's jobs, newest first."""
    jobs = services.list_jobs(caller)
    if query.state:
        jobs = jobs.filter(state=query.state)
    return paginate_by_cursor(request, query, jobs, JobResponse.model_validate)


@router.get("api/jobs/<str:id>")
def read_job(caller: Caller, id: str) -> JobResponse:
    """Read a job's progress, and its result or error once it has finished."""
    return JobResponse.model_validate(services.get_job(caller, id))
