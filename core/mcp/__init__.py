"""The MCP server, and the declarations that the apps' tools share."""

from core.mcp.toolsets import (
    DESTRUCTIVE_HINTS,
    IDEMPOTENT_WRITE_HINTS,
    OPEN_WORLD_READ_HINTS,
    READ_ONLY_HINTS,
    WRITE_HINTS,
    Tool,
    Toolset,
)
from core.mcp.truncation import truncate_result

__all__ = [
    "DESTRUCTIVE_HINTS",
    "IDEMPOTENT_WRITE_HINTS",
    "OPEN_WORLD_READ_HINTS",
    "READ_ONLY_HINTS",
    "WRITE_HINTS",
    "Tool",
    "Toolset",
    "truncate_result",
]
