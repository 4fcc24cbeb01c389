import pandas as pd
from samples import DATA, refused

import informe
from informe.reading.formats import content


def test_what_does_not_fit_in_memory_names_the_engine(tmp_path, monkeypatch):
    with (tmp_path / "enorme.csv").open("wb") as sparse:
        sparse.truncate(3 * 2**30)
    pd.DataFrame({"real": [0, 1] * 50_000, "m": 0.5}).to_parquet(tmp_path / "filas.parquet")
    (tmp_path / "filas.csv").write_text("real,m\n" + "1,0.5\n" * 100_000)
    monkeypatch.setattr(content, "_memory", lambda: 5_000_000)
    for name in ("enorme.csv", "filas.parquet", "filas.csv", "."):
        with refused("--motor duckdb"):
            informe.evaluate(tmp_path / name)
    assert informe.evaluate(DATA / "iris.csv", count="casos").results.data.n == 150
