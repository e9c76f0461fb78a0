"""An action rejects a number that is not an integer, in pure and compiled builds."""

import pytest

from diktat_engine import (
    Accept,
    Assassinate,
    Bid,
    Choose,
    Goods,
    Manifest,
    Offer,
    Pieces,
    Send,
    Special,
    Spy,
    TakeCard,
)

CONSTRUCTORS = {
    "Bid.pp": Bid,
    "TakeCard.card": TakeCard,
    "Special.element": Special,
    "Manifest.element": Manifest,
    "Spy.stack": lambda value: Spy("zizkov", value, 1),
    "Assassinate.position": lambda value: Assassinate("zizkov", 1, value),
    "Choose.option": lambda value: Choose(option=value),
    "Choose.stack": lambda value: Choose(stack=value),
    "Choose.position": lambda value: Choose(position=value),
    "Choose.element": lambda value: Choose(element=value),
    "Accept.offer_id": lambda value: Accept("polisec", value),
    "Offer.get.cards": lambda value: Offer("polisec", get=Goods(cards=(value,))),
}


class IndexLike:
    """An integer of another library, such as NumPy's."""

    def __index__(self):
        return 1


@pytest.mark.parametrize("value", [0.5, 1.0, True])
@pytest.mark.parametrize("field", CONSTRUCTORS)
def test_a_float_or_a_bool_raises_type_error(field, value):
    with pytest.raises(TypeError, match="must be an int"):
        CONSTRUCTORS[field](value)


@pytest.mark.parametrize("field", CONSTRUCTORS)
def test_an_integer_of_another_type_is_converted(field):
    assert repr(CONSTRUCTORS[field](IndexLike())) == repr(CONSTRUCTORS[field](1))


@pytest.mark.parametrize("half", ["give", "get"])
def test_an_offer_holds_only_integer_counts(half):
    with pytest.raises(TypeError):
        Offer("polisec", **{half: Goods(Pieces(pp=0.5))})
    assert "pp:1 " in f"{Offer('polisec', **{half: Goods(Pieces(pp=True))})} "


def test_a_team_must_be_a_string():
    with pytest.raises(TypeError):
        Send("zizkov", ["E"])
