from hypothesis import given
from hypothesis import strategies as st

from acts_tool.live.interop.edges import chains_over, chosen_edges

ALL = chosen_edges("abcdefg", [], ["grpc"], ["send"])


def depth(hops, caller):
    assert all(hop.edge.caller == caller for hop in hops)
    return max((1 + depth(hop.onward, hop.edge.callee) for hop in hops), default=0)


@given(st.lists(st.sampled_from(ALL), unique=True) | st.permutations(ALL))
def test_each_edge_is_made_once_by_its_caller_and_protobuf_can_nest_it(edges):
    chains = list(chains_over(edges))
    assert sorted(hop.edge for one in chains for hop in one.hops) == sorted(edges)
    assert all(4 * depth(one.first, one.first[0].edge.caller) < 90 for one in chains)
