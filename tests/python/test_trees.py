"""frit.utils."""

import operator
from collections import OrderedDict, namedtuple

import pytest

from frit.utils import tree_flatten, tree_map, tree_map_with_path, tree_merge, tree_reduce, tree_unflatten

pytestmark = pytest.mark.once

Point = namedtuple("Point", "x y")


def test_map_keeps_sequence_types_and_makes_plain_dicts():
    mapped = tree_map(str, [Point(1, 2), (3,), OrderedDict(a=None), [], {}])
    assert mapped == [("1", "2"), ("3",), {"a": "None"}, [], {}]
    assert [type(branch) for branch in mapped] == [Point, tuple, dict, list, dict]


def test_map_takes_larger_trees_after_the_first():
    pairs = tree_map(lambda *leaves: leaves, [1, {"a": 2}], ({"deeper": 3}, {"a": 4, "b": 5}, 6))
    assert pairs == [(1, {"deeper": 3}), {"a": (2, 4)}]
    with pytest.raises(KeyError):
        tree_map(operator.add, {"a": 1}, {"b": 1})
    with pytest.raises(IndexError):
        tree_map(operator.add, [1, 2], [1])


def test_is_leaf_stops_the_descent():
    tree, is_pair = [(1, 2), [3]], lambda node: isinstance(node, tuple)
    assert tree_map(str, tree, is_leaf=is_pair) == ["(1, 2)", ["3"]]
    assert tree_map_with_path(lambda path, _: path, tree, is_leaf=is_pair) == ["0", ["1.0"]]
    assert tree_flatten(tree, is_leaf=is_pair) == [("0", (1, 2)), ("1.0", 3)]
    assert tree_reduce(lambda total, leaf: [*total, leaf], tree, [], is_pair) == [(1, 2), 3]


def test_paths():
    assert tree_map_with_path(lambda *given: given, {"a": [1]}, {"a": [2]}, path="top") == {
        "a": [("top.a.0", 1, 2)]
    }
    assert tree_map_with_path(lambda path, _: path, 1) is None


def test_flatten():
    assert tree_flatten({"a": None, "b": [], 1: Point(2, 3)}) == [("a", None), ("1.0", 2), ("1.1", 3)]
    assert tree_flatten(5) == [("", 5)]
    assert tree_flatten([5], prefix=".top") == [("top.0", 5)]
    for destination, expected in ([("x", 1)], [("x", 1), ("0", 5)]), ({"x": 1}, {"x": 1, "0": 5}):
        assert tree_flatten([5], destination=destination) is destination
        assert destination == expected
    with pytest.raises(ValueError, match=r"tree_flatten: .* not tuple"):
        tree_flatten([5], destination=())


@pytest.mark.parametrize("tree", [5, [], {"a": [1, {"b": [[2]]}], "c": None}, [{}, 1], {"1": 2, "b": 3}])
def test_unflatten_undoes_flatten(tree):
    assert tree_unflatten(tree_flatten(tree)) == tree
    assert tree_unflatten(tree_flatten(tree, destination={})) == tree


def test_unflatten_loses_no_leaf_and_refuses_huge_gaps():
    assert tree_unflatten([(str(i), i) for i in reversed(range(12))]) == list(range(12))
    assert tree_unflatten([("1", "a"), ("01", "b"), ("-1", "c")]) == {"1": "a", "01": "b", "-1": "c"}
    assert tree_unflatten([("1", "a"), ("01", "b")]) == {"1": "a", "01": "b"}
    with pytest.raises(ValueError, match="tree_unflatten: index 999999999999"):
        tree_unflatten([("layers.999999999999.weight", 1)])


def test_reduce():
    assert tree_reduce(lambda *pair: pair, [1, {"a": (2, 3)}]) == ((1, 2), 3)
    assert tree_reduce(operator.add, {"a": [1, 2]}, 10) == 13
    assert tree_reduce(operator.add, [[], {}]) is None


def test_merge():
    assert tree_merge({"a": 1, "l": [1, {}]}, {"b": 2, "l": [{}, 2, 3]}) == {"a": 1, "l": [1, 2, 3], "b": 2}
    assert tree_merge(Point(1, None), [None, 2]) == Point(1, 2)
    assert tree_merge({"a": {}}, {"b": []}) == {"a": {}, "b": []}
    assert tree_merge({"a": 1}, {"a": 2}, operator.sub) == {"a": -1}
    with pytest.raises(ValueError, match="no merge_fn"):
        tree_merge({"a": 1}, {"a": 2})


def test_a_tree_that_holds_itself_is_refused():
    tree = []
    tree.append(tree)
    for function in tree_flatten, lambda tree: tree_map(str, tree):
        with pytest.raises(RecursionError):
            function(tree)
