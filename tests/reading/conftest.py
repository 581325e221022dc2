import pytest

import mvreport as mv
from mvreport.reading import require_clear


@pytest.fixture
def read(tmp_path):
    """Save text or bytes exactly as given, and read the file."""

    def read(content, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return mv.read(path, **options)

    return read


@pytest.fixture
def column(read):
    """Read these cells as the column x of a file, as an analysis would. Missing cells are None."""

    def column(cells, sep=",", **options):
        lines = [f'{at}{sep}"{cell}"\n' for at, cell in enumerate(cells)]
        frame = read(f"id{sep}x\n" + "".join(lines), **options)
        require_clear(frame, "x")
        return frame.x.astype(object).where(frame.x.notna(), None).tolist()

    return column
