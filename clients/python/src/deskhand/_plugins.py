from collections.abc import Mapping
from typing import Any

from ._connection import Remote


class PluginHandle(Remote):
    """An MCP server or a TypeScript plugin. Its results keep the keys that the plugin gave them."""

    def call(self, tool: str, args: Mapping[str, Any] | None = None) -> dict[str, Any]:
        return self._call("call", tool, args or {})

    def tools(self) -> list[dict[str, Any]]:
        return self._call("tools")

    def resources(self) -> list[dict[str, Any]]:
        return self._call("resources")

    def read_resource(self, uri: str) -> dict[str, Any]:
        return self._call("readResource", uri)

    def prompts(self) -> list[dict[str, Any]]:
        return self._call("prompts")

    def prompt(self, name: str, args: Mapping[str, str] | None = None) -> dict[str, Any]:
        return self._call("prompt", name, args or {})
