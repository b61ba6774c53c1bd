"""A FastMCP server with nested models, a union and progress. With a port, it speaks HTTP on loopback."""

import sys
from typing import Literal

from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError
from pydantic import BaseModel

server = FastMCP("shop")


class Line(BaseModel):
    price: int
    count: int = 1


class Receipt(BaseModel):
    total: int
    currency: Literal["eur", "usd"]
    note: str | None


@server.tool(annotations={"readOnlyHint": True})
async def total(lines: list[Line], ctx: Context, note: str | None = None) -> Receipt:
    """Adds up an order."""
    await ctx.report_progress(1, 1)
    return Receipt(total=sum(line.price * line.count for line in lines), currency="eur", note=note)


@server.tool
def split(text: str, limit: int | str = 10) -> list[str]:
    """Splits a text into words."""
    if not text:
        raise ToolError("there is no text")
    return text.split()[: int(limit)]


if len(sys.argv) > 1:
    server.run(transport="http", host="127.0.0.1", port=int(sys.argv[1]), show_banner=False, log_level="error")
else:
    server.run(show_banner=False)
