from hypothesis import given
from hypothesis import strategies as st

from acts_tool.live.interop.edges import chains_over, chosen_edges

ALL = chosen_edges("abcdefg", [], ["grpc"], ["send"])


def depth(hops, caller, token):
    own = [hop for hop in hops if hop.caller_token == token]
    assert all(hop.edge.caller == caller for hop in own)
    return max((1 + depth(hops, hop.edge.callee, hop.token) for hop in own), default=0)


@given(st.lists(st.sampled_from(ALL), unique=True) | st.permutations(ALL))
def test_each_edge_is_made_once_by_its_caller_and_protobuf_can_nest_it(edges):
    chains = list(chains_over(edges))
    assert sorted(hop.edge for one in chains for hop in one.hops) == sorted(edges)
    for hops in (one.hops for one in chains):
        first = hops[0]
        assert {hop.caller_token for hop in hops} <= {first.caller_token, *(h.token for h in hops)}
        assert 4 * depth(hops, first.edge.caller, first.caller_token) < 90
