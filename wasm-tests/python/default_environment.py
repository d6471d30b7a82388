"""Starts tabroost as the official Python SDK does by default, and prints what it read from a page."""

import asyncio
import sys

from mcp import Client, StdioServerParameters


async def main(page: str, command: str, *args: str) -> None:
    async with Client(StdioServerParameters(command=command, args=list(args))) as client:
        reply = await client.call_tool("execute", {"code": f"return browser.navigate({{url: '{page}'}})"})
        print(reply.content[0].text)


asyncio.run(main(*sys.argv[1:]))
