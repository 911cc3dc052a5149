from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from core.http import rate_limits
from core.models import RateCounter


def test_rate_limit_is_per_key_and_sets_retry_after(client_for, settings):
    settings.API_RATE = "2/9999d"
    first, second = client_for("family"), client_for("family")
    responses = [first.get("/metrics") for _ in range(3)]
    assert [response.status_code for response in responses] == [200, 200, 429]
    assert responses[2].json()["error"] == "RATE_LIMITED"
    assert int(responses[2]["Retry-After"]) >= 1
    assert second.get("/metrics").status_code == 200


def test_expired_counters_are_deleted(db):
    RateCounter.objects.create(key="past", count=1, expires=0)
    rate_limits.enforce_rate_limit("api", "someone", "1/m")
    assert not RateCounter.objects.filter(key="past").exists()


def test_the_limit_is_exact_across_workers(instance):
    instance.env["SOUNDINGS_API_RATE"] = "25/9999d"
    client = instance.serve(workers=3).create_client(instance.create_key("family"))
    with ThreadPoolExecutor(30) as pool:
        statuses = Counter(pool.map(lambda _: client.get("/metrics").status_code, range(90)))
    assert statuses == {200: 25, 429: 65}
