from datetime import datetime
from typing import Annotated

from pydantic import Field

from core.jobs import models
from core.schemas import PageQuery, ResponseModel, one_of

JobState = Annotated[str, one_of(models.Job.State.values)]


class JobQuery(PageQuery):
    state: JobState | None = None


class JobResponse(ResponseModel):
    id: str
    kind: str
    title: str
    name: str = Field(description="Usually the name of the file.")
    state: JobState
    done: int = Field(description="Out of `total`, in the job's own unit.")
    total: int | None = Field(description="Null until it is known.")
    attempts: int
    result: object = Field(description="Null until the job is done.")
    error: object = Field(description="The standard error body if the job failed, or null.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
