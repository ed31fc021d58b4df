"""A task to which Spark gave no GPU."""

from unittest import mock

import pytest

from gsql_spark import GsqlError
from gsql_spark._task import Task


def test_a_task_with_no_gpu_takes_none() -> None:
    context = mock.Mock(resources=dict)
    assert Task("gsql", (), (), "auto", 1.0, None)._device(context) == (["--device=cpu"], {})
    with pytest.raises(GsqlError, match=r"spark\.task\.resource\.gpu\.amount"):
        Task("gsql", (), (), "gpu", 1.0, None)._device(context)
