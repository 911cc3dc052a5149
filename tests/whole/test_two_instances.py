from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import workflows
from tests.support.instance import Instance


@pytest.fixture
def instances(on_postgresql, instance, tmp_path):
    """Two servers with separate data directories, sharing a database and key files."""
    instance.env["SOUNDINGS_OI_RATE"] = "20/9999d"
    instance.run("init")
    keys = instance.home / "keys"
    with Instance(tmp_path / "second") as second:
        second.env = instance.env | {
            "SOUNDINGS_HOME": str(second.home),
            "SOUNDINGS_SECRET_KEY_FILE": str(keys / "secret_key"),
            "SOUNDINGS_SIGNING_KEY_FILE": str(keys / "signing_key"),
        }
        yield instance.serve(), second.serve()


def create_clients(instances):
    key = instances[0].create_key("family")
    return [instance.create_client(key) for instance in instances]


def test_instances_return_same_results_and_accept_same_links(instances):
    first_client, second_client = create_clients(instances)
    for number, writer in enumerate([first_client, second_client, first_client]):
        workflows.post(
            writer,
            "/memory/nodes",
            workflows.make_node(f"n{number}", "tide " * (number + 1) + "table"),
        )
        responses = [
            workflows.post(client, "/oi/interpret", {"text": "tide"})
            for client in (first_client, second_client)
        ]
        assert responses[0] == responses[1]
        assert len(responses[0]["citations"]) == number + 1

    request = {"signal_id": workflows.add_signal(first_client), "mode": "ask_score"}
    assert workflows.post(first_client, "/api/interact", request) == workflows.post(
        second_client, "/api/interact", request
    )

    link = workflows.post(
        first_client, f"/api/signals/{request['signal_id']}/links", {"role": "reader"}
    )
    page = instances[1].create_client().get(link["url"].removeprefix(instances[0].url))
    assert "sent me down to the boat" in page.text


def test_instances_share_rate_limit_and_receipt_chain(instances):
    api_clients = create_clients(instances)

    def send_query(number):
        return api_clients[number % 2].post("/oi/interpret", json={"text": "tide"})

    with ThreadPoolExecutor(20) as pool:
        responses = list(pool.map(send_query, range(60)))

    assert Counter(response.status_code for response in responses) == {200: 20, 429: 40}
    receipt_ids = {
        response.headers["X-Receipt-Id"] for response in responses if response.is_success
    }
    assert len(receipt_ids) == 20
    assert receipt_ids <= {
        receipt["id"] for receipt in workflows.fetch_all_pages(api_clients[1], "/oi/receipts")
    }
    assert [instance.run("verify_receipts", check=False).returncode for instance in instances] == [
        0,
        0,
    ]
