"""The ways to read a statement's rows, which results, cursors and connections share."""

from __future__ import annotations

import abc
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from ._rows import Row, to_rows
from ._statement import READ_AHEAD, Statement, Stats

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

_CONVERTED_AHEAD = 1024


class Column(NamedTuple):
    """An item of DB-API's description."""

    name: str
    type_code: str  # as SQL spells it. It equals one of STRING, BINARY, NUMBER and DATETIME where that applies
    display_size: None = None
    internal_size: None = None
    precision: int | None = None
    scale: int | None = None
    null_ok: None = None


class Reader:
    """A position in a statement's rows. Unless it keeps them, it frees the batches that it has passed."""

    def __init__(self, statement: Statement, keeps: bool) -> None:
        self.statement = statement
        self.keeps = keeps
        self._batch = 0
        self._row = 0
        self._converted: deque[Row] = deque()  # the next rows of that batch

    def _rest_of_batch(self) -> pa.RecordBatch | None:
        batches = self.statement.batches
        while True:
            if self._batch == len(batches):
                self.statement.fetch(READ_AHEAD)
                if self._batch == len(batches):
                    return None
            if self._row < batches[self._batch].num_rows:
                return batches[self._batch].slice(self._row)
            if self.keeps:
                self._batch += 1
            else:
                batches.popleft()
            self._row = 0

    def rows(self, count: int) -> list[Row]:
        rows: list[Row] = []
        while len(rows) < count:
            if not self._converted:
                if (rest := self._rest_of_batch()) is None:
                    break
                self._converted.extend(to_rows(rest.slice(0, max(count - len(rows), _CONVERTED_AHEAD))))
            rows.append(self._converted.popleft())
            self._row += 1
        return rows

    def batches(self, most: int = READ_AHEAD) -> Iterator[pa.RecordBatch]:
        while (rest := self._rest_of_batch()) is not None:
            rest = rest.slice(0, most)
            self._converted.clear()
            self._row += rest.num_rows
            yield rest

    def table(self) -> pa.Table:
        self.statement.fetch()
        return pa.Table.from_batches(self.batches(2**31), self.statement.schema)

    def for_all(self) -> Reader:
        """The reader for a whole frame or table, which starts afresh if the rows are kept."""
        return Reader(self.statement, keeps=True) if self.keeps else self


class Fetching(abc.ABC):
    @abc.abstractmethod
    def _reader(self) -> Reader: ...

    @abc.abstractmethod
    def _statement(self) -> Statement | None: ...

    @property
    def description(self) -> list[Column] | None:
        """The columns, or None if the statement has no result."""
        statement = self._statement()
        if not statement or not statement.types:
            return None
        return [
            Column(field.name, sql, precision=field.type.precision, scale=field.type.scale)
            if pa.types.is_decimal(field.type)
            else Column(field.name, sql)
            for field, sql in zip(statement.schema, statement.types, strict=True)
        ]

    @property
    def rowcount(self) -> int:
        """The rows that were changed or returned, or -1 while that is unknown."""
        statement = self._statement()
        return statement.stats.rows if statement and statement.stats else -1

    @property
    def stats(self) -> Stats:
        """What the statement did. This runs it to its end."""
        statement = self._reader().statement
        statement.fetch()
        assert statement.stats
        return statement.stats

    def fetchone(self) -> Row | None:
        """The next row, or None at the end."""
        rows = self._reader().rows(1)
        return rows[0] if rows else None

    def fetchmany(self, size: int = 1) -> list[Row]:
        """The next rows, of which there are fewer only at the end."""
        return self._reader().rows(size)

    def fetchall(self) -> list[Row]:
        """The rows that have not been fetched."""
        return [row for batch in self._reader().batches() for row in to_rows(batch)]

    def arrow(self) -> pa.Table:
        """The rows as an Arrow table, over the engine's own buffers."""
        return self._reader().for_all().table()

    def to_arrow_reader(self, batch_size: int = READ_AHEAD) -> pa.RecordBatchReader:
        """The rows as Arrow batches of at most that size, computed as they are read."""
        if batch_size < 1:
            raise ValueError("batch_size must be positive")
        reader = self._reader().for_all()
        return pa.RecordBatchReader.from_batches(reader.statement.schema, reader.batches(batch_size))

    def df(self) -> pd.DataFrame:
        """The rows as a pandas frame."""
        from ._dataframes import to_pandas

        return to_pandas(self.arrow())

    def pl(self) -> pl.DataFrame:
        """The rows as a Polars frame."""
        from ._dataframes import to_polars

        return to_polars(self.arrow())

    # DuckDB's other names.
    fetchdf = fetch_df = to_df = df
    fetch_arrow_table = to_arrow_table = arrow
    fetch_record_batch = to_arrow_reader
