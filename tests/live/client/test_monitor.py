import httpx
import pytest

from acts_tool.live.client.access import Access
from acts_tool.live.client.agent import AgentClient
from acts_tool.live.client.monitor import observe
from acts_tool.protocol.judge import Judge
from acts_tool.protocol.versions import V1_0
from tests.live.check.samples import CARD, INTERFACE


@pytest.mark.parametrize("status", [500, 429, 502, 503, 504])
def test_a_busy_agent_breaks_no_rule(status):
    client = AgentClient(httpx.URL(INTERFACE["url"]), CARD, Access())
    exchange = client.operation("jsonrpc", "get_task", {"id": "t"}).exchange  # never sent
    exchange.status, exchange.body = status, {"error": {"code": 1, "message": "Later"}}
    exchange.error = exchange.error_in(exchange.body)
    breaches = observe(Judge(V1_0, CARD, absence=lambda _: "certain"), exchange)
    assert bool(breaches) == (status == 500)
