def suggested(api, fragment):
    reply = api.get(f"/api/fragments/{fragment}/suggestions").json()
    return [row["label"] for row in reply["results"]], reply["ranked_by"]


def test_with_models_off_signals_are_ranked_by_wording(api, archive, other_archive):
    archive.signal("her garden", definition="Planting and pruning.")
    archive.signal("her laugh")
    archive.signal("pruning", status="deprecated")
    other_archive.signal("pruning roses")
    fragment = archive.fragment("She pruned the roses every March.")
    assert suggested(api, fragment) == (["her garden"], "wording")


def test_a_signal_is_also_known_by_its_published_fragments(api, archive):
    archive.fragment("Bread was always rising by the stove.", archive.signal("Sundays"))
    archive.fragment("She burnt the bread.", archive.signal("secrets"), status="private")
    assert suggested(api, archive.fragment("Her bread fed the street."))[0] == ["Sundays"]


def test_with_models_on_no_word_need_be_shared(api, archive, local_models):
    for label in ("her driving", "her cooking", "her faith"):
        archive.signal(label)
    labels, ranked_by = suggested(api, archive.fragment("She prayed in church every morning."))
    assert (labels[0], ranked_by) == ("her faith", "meaning")


def test_none_is_suggested_where_none_fits(api, archive, local_models):
    archive.signal("her cooking")
    assert suggested(api, archive.fragment("The bridge was closed for repairs."))[0] == []


def test_a_signal_about_someone_else_is_not_suggested(api, archive):
    archive.signal("her garden", subject="Ruth Lee")
    archive.signal("his garden", subject="Sam Lee")
    assert suggested(api, archive.fragment("Sam Lee dug the garden."))[0] == ["his garden"]
    assert len(suggested(api, archive.fragment("The garden was dug."))[0]) == 2


def test_a_signal_lists_the_unlinked_passages_that_speak_to_it(archive, reviewer):
    signal = archive.signal("her garden")
    archive.fragment("The garden was her pride.", signal)
    archive.fragment("Her garden, in secret.", status="private")
    archive.fragment("She drove a van.")
    loose = archive.fragment("She weeded the garden daily.")
    path = f"signals/{signal}/suggestions"
    assert [row["fragment_id"] for row in archive.list(path)] == [loose]

    page = f"/admin/signals_app/signal/{signal}/passages/"
    assert "weeded the garden" in reviewer.get(page).text
    reviewer.post(page, {"fragment_id": loose, "link_type": "expresses"})
    assert archive.list(path) == []
