from collections.abc import Iterator

from ._display import Preview
from ._fetching import Fetching, Reader
from ._rows import Row, to_rows
from ._statement import Statement


class Result(Fetching):
    """What Connection.sql gives. It keeps its rows, so it can be shown, converted and queried any number of times.

    Past the first 100,000 or so, they are computed only once they are needed, and the connection must still be open.
    """

    def __init__(self, statement: Statement) -> None:
        self._position = Reader(statement, keeps=True)

    def _reader(self) -> Reader:
        return self._position

    def _statement(self) -> Statement:
        return self._position.statement

    @property
    def columns(self) -> list[str]:
        return list(self._statement().schema.names)

    @property
    def types(self) -> list[str]:
        """As SQL spells them."""
        return list(self._statement().types)

    @property
    def shape(self) -> tuple[int, int]:
        """How many rows and columns there are. This computes them all."""
        return self.arrow().num_rows, len(self.columns)

    def fetchall(self) -> list[Row]:
        """The rows that have not been fetched. The next fetch starts again from the first."""
        try:
            return super().fetchall()
        finally:
            self._position = self._position.for_all()

    def show(self, max_rows: int = 40, max_width: int | None = None) -> None:
        """Prints the result as a table, by default as wide as the terminal."""
        print(Preview(self._statement(), max_rows).text(max_width))

    def __iter__(self) -> Iterator[Row]:
        return (row for batch in self._position.for_all().batches(4096) for row in to_rows(batch))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.arrow().__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        return Preview(self._statement()).text()

    def _repr_html_(self) -> str:
        return Preview(self._statement()).html()
