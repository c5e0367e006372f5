from pathlib import Path

import networkx
import numpy
import pandas
import pytest

import flitwise

TRACE = pandas.DataFrame({"cycle": [0], "source": 0, "destination": 2, "bytes": 64})


def test_a_sweep_gives_results_csv_and_varies_a_key_that_was_set(mesh):
    mesh.set("traffic.load", 0.2)
    rows = flitwise.sweep(mesh, {"traffic.load": numpy.array([0.1, 0.3])}, seeds=2, out="kept")
    assert list(rows.columns) == Path("kept/results.csv").read_text().splitlines()[0].split(",")
    assert list(rows["traffic.load"]) == [0.1, 0.1, 0.3, 0.3]
    assert rows["latency.mean"][0] == mesh.set("traffic.load", 0.1).run()["latency"]["mean"]
    assert rows.attrs["summary"]["failed"] == 0 and "<svg" in rows.attrs["report"]
    assert len(pandas.concat([rows, rows.head(1)])) == 5


def test_copies_of_one_name_are_numbered(mesh):
    rows = flitwise.sweep([mesh, mesh.copy().set("link.cycles", 2)], trace=TRACE)
    assert list(rows["netlist"]) == ["mesh8x8", "mesh8x8-2"]


def test_keys_go_in_step_and_words_stay_words(mesh):
    grid = {("network.topology", "link.width"): [("mesh", 64), ("torus", 32)]}
    rows = flitwise.sweep(mesh, grid, threads=1)
    assert rows[["network.topology", "link.width"]].values.tolist() == [["mesh", 64], ["torus", 32]]


def test_a_kept_sweep_of_what_was_in_memory_runs_again(mesh, command):
    mesh.set_topology(networkx.path_graph(3))
    rows = flitwise.sweep(mesh, {"link.width": "64,128"}, trace=TRACE, out="kept")
    assert rows["latency.mean"][1] == mesh.run(TRACE)["latency"]["mean"] < rows["latency.mean"][0]
    assert "runs simulated: 0" in command("sweep kept/plan.toml --out kept").stderr


def test_a_comparison_keeps_each_netlists_own_changes(mesh):
    slow = mesh.copy("slow").set("link.cycles", 4)
    result = flitwise.compare([mesh, slow], trace=TRACE, seeds=1)
    assert result.table["latency.mean"].max() == result.table["latency.mean"].min() + 6
    assert "slow" in repr(result) and result._repr_html_().startswith("<iframe")


def test_optimize_finds_the_narrowest_link_that_meets_a_limit(mesh):
    def search(limit):
        grid, require = {"link.width": [32, 64, 128]}, f"latency.max<={limit}"
        return flitwise.optimize(mesh, grid, trace=TRACE, minimize="bill.area_mm2", require=require)

    limit = mesh.copy().set("link.width", 64).run(TRACE)["latency"]["max"]
    assert search(limit)["best"]["assignments"] == ["link.width=64"]
    assert search(1).at_fault


def test_a_bad_axis_is_refused(mesh):
    with pytest.raises(flitwise.InputError, match="never reaches"):
        flitwise.sweep(mesh, {"traffic.load": "0.3:0.1:0.1"})
    with pytest.raises(flitwise.InputError, match="a list of values, not 0.3"):
        flitwise.sweep(mesh, {"traffic.load": 0.3})
    with pytest.raises(flitwise.InputError, match="tuples of 2"):
        flitwise.sweep(mesh, {("link.width", "link.cycles"): [(1, 2), (3,)]})
