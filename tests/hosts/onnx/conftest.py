"""Each case runs in an empty folder of its own."""

from pathlib import Path

import pytest

pytest.register_assert_rewrite("models")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
