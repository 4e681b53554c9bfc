import builtins
from collections.abc import Mapping, Sequence
from typing import Any, Literal, overload

from ._connection import Remote
from ._types import FileEntry, GlobResult, Name, Path, SearchResult
from ._values import snake_keys


class Files(Remote):
    """Files, which need `allow_read` and `allow_write`. Changes obey `dry_run`, and go into the journal."""

    def read_text(self, path: Path, *, start_line: int | None = None, end_line: int | None = None) -> str:
        return self._call("readText", path, start_line=start_line, end_line=end_line)

    def write_text(
        self, path: Path, text: str, *, append: bool | None = None, keep_line_ends: bool | None = None
    ) -> None:
        self._call("writeText", path, text, append=append, keep_line_ends=keep_line_ends)

    def read_bytes(self, path: Path) -> bytes:
        return self._call("readBytes", path)

    def write_bytes(self, path: Path, data: bytes, *, append: bool | None = None) -> None:
        self._call("writeBytes", path, data, append=append)

    def read_table(
        self,
        path: Path,
        *,
        sheet: str | int | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        header_row: int | None = None,
        locale: str | None = None,
    ) -> builtins.list[dict[str, str]]:
        """Reads a CSV, TSV or XLSX file. Each row holds the texts that a spreadsheet shows, by header."""
        return self._call(
            "readTable",
            path,
            sheet=sheet,
            encoding=encoding,
            separator=separator,
            header_row=header_row,
            locale=locale,
        )

    def write_table(
        self, path: Path, rows: Sequence[Mapping[str, Any]], *, columns: Sequence[str] | None = None
    ) -> None:
        self._call("writeTable", path, rows, columns=columns)

    def exists(self, path: Path) -> bool:
        return self._call("exists", path)

    def edit(self, path: Path, *, old_text: str, new_text: str, all: bool | None = None) -> int:
        """Replaces a text, which must occur once unless `all` is set, and returns the number replaced."""
        return self._call("edit", path, old_text=old_text, new_text=new_text, all=all)

    def list(self, path: Path = ".") -> builtins.list[FileEntry]:
        return self._call("list", path)

    @overload
    def glob(
        self,
        pattern: str,
        *,
        exclude: Sequence[str] | None = None,
        gitignore: bool | None = None,
        timeout: float | None = None,
    ) -> builtins.list[str]: ...

    @overload
    def glob(
        self,
        pattern: str,
        *,
        partial: Literal[True],
        exclude: Sequence[str] | None = None,
        gitignore: bool | None = None,
        timeout: float | None = None,
    ) -> GlobResult: ...

    def glob(
        self,
        pattern: str,
        *,
        partial: bool | None = None,
        exclude: Sequence[str] | None = None,
        gitignore: bool | None = None,
        timeout: float | None = None,
    ) -> builtins.list[str] | GlobResult:
        return snake_keys(
            self._call(
                "glob", pattern, partial=partial, exclude=exclude, gitignore=gitignore, timeout=timeout
            )
        )

    def search(
        self,
        pattern: Name,
        *,
        path: Path | None = None,
        glob: str | None = None,
        ignore_case: bool | None = None,
        limit: int | None = None,
        exclude: Sequence[str] | None = None,
        gitignore: bool | None = None,
        timeout: float | None = None,
    ) -> SearchResult:
        return snake_keys(
            self._call(
                "search",
                pattern,
                path=path,
                glob=glob,
                ignore_case=ignore_case,
                limit=limit,
                exclude=exclude,
                gitignore=gitignore,
                timeout=timeout,
            )
        )

    def mkdir(self, path: Path) -> None:
        self._call("mkdir", path)

    def copy(
        self, source: Path, target: Path, *, overwrite: bool | None = None, timeout: float | None = None
    ) -> None:
        self._call("copy", source, target, overwrite=overwrite, timeout=timeout)

    def move(
        self, source: Path, target: Path, *, overwrite: bool | None = None, timeout: float | None = None
    ) -> None:
        self._call("move", source, target, overwrite=overwrite, timeout=timeout)

    def remove(self, path: Path, *, recursive: bool | None = None) -> None:
        self._call("remove", path, recursive=recursive)
