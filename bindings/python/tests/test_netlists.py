import json
import pickle
from pathlib import Path

import networkx
import numpy
import pandas
import pytest

from flitwise import InputError, Netlist, Note

SMALL = "hw/mesh8x8.toml --set network.dims=[4,4] --set run={warmup=50,cycles=200}"


@pytest.mark.parametrize("name", ["run", "check", "cost", "inspect"])
def test_a_result_is_the_commands_json_and_shows_as_its_text(mesh, command, name):
    result = getattr(mesh, name)()
    assert result == json.loads(command(f"{name} {SMALL} --json").stdout)
    assert f"{result}\n" == command(f"{name} {SMALL}").stdout
    assert result._repr_html_().startswith("<pre>") and not result.at_fault


def test_permutations_and_faults_are_counted(mesh):
    assert mesh.permute(pattern="neighbor")["connections"] == 16
    assert mesh.faults(links=1)["tolerated"] == 24


def test_bad_input_raises_the_commands_message(command):
    refused = command("run hw/mesh8x8.toml --set traffic.laod=0.2")
    with pytest.raises(InputError) as raised:
        Netlist.load("hw/mesh8x8.toml").set("traffic.laod", 0.2).run()
    assert (refused.returncode, refused.stderr) == (2, f"error: {raised.value}\n")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: Netlist.load("absent.toml"), "absent.toml"),
        (lambda _: Netlist.example("mesh8x9"), "did you mean `mesh8x8`"),
        (lambda _: Netlist.example("hw"), "not one netlist"),
        (lambda _: Netlist({"netwrk": {}}).check(), "^netlist.toml:.*netwrk"),
        (lambda mesh: mesh.set("traffic.load", None), "None is no value"),
        (lambda mesh: mesh.run(thraeds=2), "--threads"),
        (lambda _: Netlist("mesh.toml"), "Netlist.load"),
        (lambda _: Netlist(Path("mesh.toml")), "Netlist.load"),
        (lambda mesh: mesh.set_topology([(0, 1)]), "networkx graph"),
        (lambda mesh: mesh.run([1]), "a path or a DataFrame"),
        (lambda mesh: mesh.run(pandas.DataFrame({"cycle": [0]})), "^DataFrame.csv"),
        (lambda mesh: mesh.set_topology(networkx.Graph([(1, "1")])), "same name"),
    ],
)
def test_bad_input_is_named(mesh, call, message):
    with pytest.raises(InputError, match=message):
        call(mesh)


def test_a_dict_finds_its_files_from_the_folder_where_it_was_made(command, monkeypatch):
    switch = {"router": {"file": "hw/switches/three-stage.toml"}}
    network = {"topology": "mesh", "dims": numpy.array([3, 3])}
    netlist = Netlist({"switch": switch, "link": {"width": 64}, "network": network})
    monkeypatch.chdir("traces")
    assert pickle.loads(pickle.dumps(netlist)).cost()["total"]["links"] == 12


def test_a_change_that_is_refused_is_not_kept(mesh):
    with pytest.raises(InputError, match="network.dims.7"):
        mesh.set("network.dims.7", 2)
    assert mesh.inspect()["switches"] == 16


def test_a_copy_changes_alone(mesh):
    assert mesh.copy().set("network.dims.0", numpy.int64(2)).inspect()["switches"] == 8
    assert mesh.inspect()["switches"] == 16


def test_a_booksim_config_opens():
    Path("ring.cfg").write_text("topology = mesh; k = 8; n = 2; routing_function = dor;")
    assert Netlist.from_booksim("ring.cfg", k=3).inspect()["switches"] == 9
    classes = Netlist.from_booksim("ring.cfg", k=2, classes=2, injection_rate=[0.2, 0.05])
    first, second = classes.run()["classes"]
    assert first["offered"] > 3 * second["offered"]


def test_a_key_without_effect_warns_at_the_callers_line(mesh):
    with pytest.warns(Note, match="datelines") as notes:
        mesh.set("routing.datelines", "every-ring").check()
    assert notes[0].filename == __file__


def test_a_design_at_fault_still_has_its_result(mesh):
    mesh.set_topology(networkx.cycle_graph(8), routing="shortest-path")
    mesh.set("switch.router.input_buffer.virtual_channels", 1)
    result = mesh.check()
    assert result.at_fault and not result["deadlock_free"]


def test_a_dataframe_replays_as_its_file_does(example, command):
    frame = pandas.read_csv("traces/hot-spot.csv", comment="#")
    assert example.run(frame.set_index("cycle")) == example.run("traces/hot-spot.csv")


@pytest.mark.parametrize("index", [["cycle"], ["cycle", "source"]])
@pytest.mark.parametrize("drop", [False, True])
def test_an_index_may_hold_or_repeat_columns(mesh, index, drop):
    frame = pandas.DataFrame({"cycle": [0, 9], "source": [1, 2], "destination": 3, "bytes": 8})
    assert mesh.run(frame.set_index(index, drop=drop)) == mesh.run(frame[::-1])


def test_the_index_of_a_matrix_names_its_sources(mesh):
    matrix = pandas.DataFrame([[64, 0], [0, 0]], index=[5, 2], columns=[2, 5])
    with pytest.warns(Note, match="^DataFrame.csv: read as"):
        record = mesh.run(matrix, record=True).record
    assert record[["source", "destination"]].values.tolist() == [[5, 2]]


def test_options_take_pythons_and_numpys_values(mesh):
    result = mesh.run(queues=numpy.True_, set={"traffic.exclude_self": True})
    assert result["queues"] and result["latency"]["min"] > mesh.run()["latency"]["min"]


@pytest.mark.parametrize("after", [[[], [1]], [None, 1]])
def test_a_message_of_a_dataframe_waits_for_another(mesh, after):
    columns = {"id": [1, 2], "cycle": 0, "source": [0, 5], "destination": [5, 0], "bytes": 16}
    record = mesh.run(pandas.DataFrame({**columns, "after": after}), record=True).record
    assert record["cycle"][1] == record["delivered"][0] + 1


def test_tables_come_back_and_a_named_one_is_kept(mesh):
    trace = pandas.DataFrame({"cycle": [0], "source": 0, "destination": 3, "bytes": 32})
    result = mesh.run(trace, links="links.csv", hops=True, report=True)
    assert len(result.hops) == 5 and result.links["flits"].sum() == 10
    assert [it.name for it in Path().iterdir()] == ["links.csv"]
    assert "<svg" in result.report and "<svg" not in result._repr_html_()
    with pytest.raises(AttributeError, match="record=True"):
        _ = result.record


def test_a_graph_gives_switches_links_and_cycles(mesh):
    graph = networkx.grid_2d_graph(1, 3)
    graph.nodes[0, 0]["pos"] = (0, 0)
    trace = pandas.DataFrame({"cycle": [0], "source": 0, "destination": 2, "bytes": 1})
    quick = mesh.set_topology(graph).run(trace)["latency"]["mean"]
    graph.edges[(0, 0), (0, 1)]["cycles"] = numpy.int64(6)
    assert mesh.set_topology(graph).run(trace)["latency"]["mean"] == quick + 5


def test_the_cycle_table_is_that_of_watch(mesh, command):
    printed = command(f"watch {SMALL} s1_1 --cycles 20:29").stdout
    assert printed and mesh.cycle_table("s1_1", cycles=range(20, 30)) == printed


def test_a_report_of_the_installed_program_names_its_command(command):
    assert command(f"run {SMALL} --report page.html").returncode == 0
    assert "flitwise run hw/mesh8x8.toml" in Path("page.html").read_text(encoding="utf-8")
