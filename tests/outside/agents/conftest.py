import os
from pathlib import Path

import pytest

from guard.agents.registry import AGENTS
from tests.outside.agents.stage import Stage


@pytest.fixture
def stage(agent, world, request):
    cache = Path(os.environ.get("GUARD_AGENTS_CACHE") or request.config.cache.mkdir("agents"))
    stage, client = Stage(agent, world, cache), AGENTS[agent].client
    stage.declare(agent, client.project[0], {"my-docs": "my-docs", "rogue": "rogue"})
    return stage
