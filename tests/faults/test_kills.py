"""`kill -9`."""

import random

import pytest
from judge import judge
from load import under_load

KILLS = 15


def kill_under_load(deployment):
    with under_load(deployment) as load:
        for _ in range(KILLS):
            load.wait_for_writes(random.randint(2, 12))
            deployment.crash(victim := random.choice(deployment.nodes))
            victim.start()
    judge(deployment)


def test_the_only_node_is_killed_again_and_again_under_load(embedded):
    kill_under_load(embedded)


def test_three_nodes_are_killed_again_and_again_under_load(cluster):
    kill_under_load(cluster)


@pytest.mark.parametrize(("workflow", "status"), [("keyed", "completed"), ("probed", "completed"), ("bare", "in_doubt")])
def test_a_write_that_landed_unheard_is_settled_by_the_next_process(embedded, bank, workflow, status):
    [node] = embedded.nodes
    run, _ = embedded.pay_and_hold(node, workflow, "r", "after landing")
    embedded.crash(node)
    node.start()
    assert node.settled(run)["status"] == status
    judge(embedded)
    assert bank.payments("r") == [1]
