"""MCP tools: `interact`, and what an agent needs to use it unaided."""

from signals_app.mcp_tools import archive, questions
from signals_app.mcp_tools.base import toolset

__all__ = ["archive", "questions", "toolset"]
