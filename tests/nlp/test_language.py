import pytest

from core.nlp.language import is_english


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Which TV series does Tim mention watching?", True),
        ("NVIDIA GPU Discovery", True),
        ("", True),
        ("Wo wohnt meine Mutter jetzt?", False),
        ("Mi madre cantaba en la cocina todos los días.", False),
        ("Я родилась в маленькой деревне.", False),
    ],
)
def test_is_english(text, expected):
    assert is_english(text) is expected
