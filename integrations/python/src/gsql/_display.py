"""A result as a table, for a terminal or a notebook."""

import html
import shutil
from typing import NamedTuple

import pyarrow as pa

from ._spelling import spell
from ._statement import Statement
from ._text import clip, counted, escape, width

_LONGEST_CELL = 200
_NARROWEST_CUT = 20


class _Column(NamedTuple):
    cells: list[str]  # the name, the type, and then the values
    is_number: bool = False


class Preview:
    """The first rows and, if they have been computed, the last."""

    def __init__(self, statement: Statement, most: int = 40) -> None:
        if (held := sum(batch.num_rows for batch in statement.batches)) <= most:
            statement.fetch(most + 1 - held)
        table, stats = pa.Table.from_batches(statement.batches, statement.schema), statement.stats
        self._columns: list[_Column] = []
        if stats and stats.statement == "EXPLAIN":
            lines = "\n".join(table.columns[-1].to_pylist()).split("\n")
            self._footer = "\n".join(map(escape, lines))
            return
        if stats and not statement.types:
            self._footer = f"{stats.statement}: {counted(stats.rows, 'row')}" if stats.rows else stats.statement
            return
        count = table.num_rows
        last = most // 2 if stats and count > most else 0
        head, tail = table.slice(0, most - last), table.slice(count - last)
        for i, field in enumerate(table.schema):
            values = _cells(head.column(i), field) + ["…"] * (count > most) + _cells(tail.column(i), field)
            is_number = any(
                test(field.type) for test in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
            )
            cells = [clip(text, _LONGEST_CELL) for text in [field.name, statement.types[i].lower(), *values]]
            self._columns.append(_Column(cells, is_number))
        self._footer = ("" if stats else "at least ") + counted(count, "row") + (f" ({most} shown)" * (count > most))

    def text(self, room: int | None = None) -> str:
        if not self._columns:
            return self._footer
        columns, widths = _fit(self._columns, room or shutil.get_terminal_size((120, 0)).columns)
        padded = [[_pad(cell, size, c.is_number) for cell in c.cells] for c, size in zip(columns, widths, strict=True)]
        lines = ["│ " + " │ ".join(cells) + " │" for cells in zip(*padded, strict=True)]

        def rule(left: str, middle: str, right: str) -> str:
            return left + middle.join("─" * (size + 2) for size in widths) + right

        footer = self._footer
        if columns is not self._columns:
            footer += f", {len(self._columns)} columns ({len(columns) - 1} shown)"
        return "\n".join([rule(*"┌┬┐"), *lines[:2], rule(*"├┼┤"), *lines[2:], rule(*"└┴┘"), footer])

    def html(self) -> str:
        if not self._columns:
            return f"<pre>{html.escape(self._footer)}</pre>"

        def row(i: int, tag: str, style: str = "") -> str:
            cells = []
            for column in self._columns:
                side = "right" if column.is_number else "left"
                text = html.escape(column.cells[i])
                cells.append(f'<{tag} style="{style}white-space:pre-wrap;text-align:{side}">{text}</{tag}>')
            return f"<tr>{''.join(cells)}</tr>"

        head = row(0, "th") + row(1, "td", "opacity:0.6;")
        body = "".join(row(i, "td") for i in range(2, len(self._columns[0].cells)))
        # The classes keep MathJax from reading text between dollar signs as a formula.
        table = f'<table class="tex2jax_ignore mathjax_ignore"><thead>{head}</thead><tbody>{body}</tbody></table>'
        return f"{table}<small>{self._footer}</small>"


def _cells(column: pa.ChunkedArray, field: pa.Field) -> list[str]:
    return [spell(chunk.slice(row, 1), field, _LONGEST_CELL) for chunk in column.chunks for row in range(len(chunk))]


def _pad(text: str, size: int, right: bool) -> str:
    text = clip(text, size)
    gap = " " * (size - width(text))
    return gap + text if right else text + gap


def _fit(columns: list[_Column], room: int) -> tuple[list[_Column], list[int]]:
    """Narrows the widest text, and then leaves out the last columns. A number is never cut."""
    full = [max(map(width, column.cells)) for column in columns]
    for cut in range(_LONGEST_CELL, _NARROWEST_CUT - 1, -1):
        widths = [
            max([min(size, cut), *map(len, column.cells[2:])]) if column.is_number else min(size, cut)
            for column, size in zip(columns, full, strict=True)
        ]
        if sum(widths) + 3 * len(widths) + 1 <= room:
            return columns, widths
    if len(columns) == 1:
        return columns, widths
    kept = len(columns) - 1
    while kept > 1 and sum(widths[:kept]) + 3 * kept + 5 > room:
        kept -= 1
    return [*columns[:kept], _Column(["…"] * len(columns[0].cells))], [*widths[:kept], 1]
