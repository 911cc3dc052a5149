from pydantic import Field

from core.schemas import File, RequestModel, ResponseModel


class TranscriptionRequest(RequestModel):
    file: File = Field(description="wav, mp3, m4a, ogg, webm or mp4, up to 10 minutes.")
    language: str = Field(default="", max_length=3, description="Such as `en`. Detected if absent.")


class TimedPassage(ResponseModel):
    text: str
    start_seconds: float
    end_seconds: float


class Transcription(ResponseModel):
    text: str = Field(description="Empty if no speech was detected.")
    language: str | None
    duration_seconds: float
    passages: list[TimedPassage]
