import struct
import sys

import numpy as np
import pytest
from tensorboardX import SummaryWriter
from tensorboardX.proto.event_pb2 import Event
from tensorboardX.proto.graph_pb2 import GraphDef

import minitheano as theano
import minitheano.tensor as T


def logged_nodes(folder):
    """A record of the log is its length, a checksum, an event, and another checksum."""
    (file,) = folder.iterdir()
    content, graphs = file.read_bytes(), []
    while content:
        (length,) = struct.unpack("<Q", content[:8])
        graphs.append(Event.FromString(content[12 : 12 + length]).graph_def)
        content = content[16 + length :]
    (graph,) = filter(None, graphs)
    nodes = GraphDef.FromString(graph).node
    names = {node.name for node in nodes}
    assert len(names) == len(nodes)
    assert {name.split(":")[0] for node in nodes for name in node.input} <= names
    return {node.name: node for node in nodes}


def test_a_function_is_grouped_by_scope(tmp_path):
    with theano.name_scope("input"):
        x = T.matrix("x")
    with theano.name_scope("layer"), theano.name_scope("weight"):
        w = theano.shared(np.zeros(3), "w")
    with theano.name_scope("loss"):
        cost = T.dot(x, w).sum()
    theano.log_graph(theano.function([x], cost, updates={w: w - theano.grad(cost, w)}), tmp_path)

    nodes = logged_nodes(tmp_path)
    assert nodes["loss/dot"].input == ["input/x", "layer/weight/w"]
    assert (nodes["input/x"].op, nodes["layer/weight/w"].op) == ("Placeholder", "Variable")
    shapes = [nodes[name].attr["_output_shapes"].list.shape[0] for name in nodes["loss/dot"].input]
    assert [[axis.size for axis in shape.dim] for shape in shapes] == [[-1, -1], [3]]
    assert any(name.startswith("gradients/loss/") for name in nodes)
    assert nodes["update_w"].input[0] == "layer/weight/w"


def test_any_names_stay_apart_and_make_no_groups(tmp_path):
    inputs = [T.scalar(name) for name in ["a", "a", "a_1", "a/b", "a:1", "^a", None]]
    with SummaryWriter(str(tmp_path)) as writer:
        theano.log_graph(sum(inputs), writer)
    nodes = logged_nodes(tmp_path)
    assert [node.op for node in nodes.values()].count("Placeholder") == 7
    assert not set("/:^") & set("".join(nodes))


def test_without_tensorboardx_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorboardX", None)
    with pytest.raises(ImportError, match="pip install tensorboardX"):
        theano.log_graph(T.scalar(), tmp_path)
