"""How a quotation names its source and place."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Citation:
    """`asdict` of it is the API's `source`, and `str` of it is what a page shows."""

    id: str
    name: str
    page: int | None = None
    line: int | None = None
    start_seconds: float | None = None
    end_seconds: float | None = None

    def __str__(self) -> str:
        return f"{self.name}, {self.place}" if self.place else self.name

    @property
    def place(self) -> str:
        """The one that a reader would look it up by."""
        if self.start_seconds is not None:
            return f"at {format_timestamp(self.start_seconds)}"
        if self.page is not None:
            return f"page {self.page}"
        return "" if self.line is None else f"line {self.line}"


def format_timestamp(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
