from tests.labelling.queues import fill, golden, read_rows
from tests.support import product_rows


def test_wrong_labels_come_first_and_a_decision_is_final(shop):
    rows = product_rows()
    truth = {key: category for key, _, category in rows[::60]}
    swap = {"milk": "tea", "tea": "juice"}
    shop.rows([(k, text, swap.get(c, "milk") if k in truth else c) for k, text, c in rows])
    found = shop.json("audit", "--count", 15, "--output", queue := shop.root / "queue.csv")
    assert found["rows_checked"] == 900
    assert {row["id"]: row["suggestion_1"] for row in read_rows(queue)} == truth

    corrected, confirmed, skipped, *rest = read_rows(queue)
    answers = {corrected["id"]: "#1", confirmed["id"]: confirmed["current"], skipped["id"]: "skip"}
    result = shop.json("label", fill(queue, answers), "--apply")
    assert (result["labelled"], result["confirmed"], result["skipped"]) == (1, 1, 1)
    assert golden(shop)[corrected["id"]] == truth[corrected["id"]]
    shop.commit().git("clean", "-xdfq")
    assert {row["id"] for row in shop.json("audit")["suspects"]} == {row["id"] for row in rest}
    assert {row["category"] for row in shop.json("audit", "--for", "drinks")["suspects"]} <= {
        *("tea", "juice")
    }

    shop.kpc("archive", confirmed["current"])
    shop.kpc("suggest", "--output", queue)
    assert confirmed["id"] in {row["id"] for row in read_rows(queue)}


def test_a_clean_golden_set_has_no_suspects(shop):
    assert "0 of 900" in shop.kpc("audit", "--output", shop.root / "queue.csv").stdout
    assert read_rows(shop.root / "queue.csv") == []
