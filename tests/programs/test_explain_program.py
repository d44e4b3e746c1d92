"""--explain on the deck of a whole program."""

import pytest

from harness import BENCH, run, write_deck


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"share": 65}, "entry 1: key 'share': it is not from 0 to 1"),
        ({"share": "65%"}, "entry 1: key 'share': '65%' is not a number"),
        ({"share": 0.6}, "entry 1: key 'share': the shares so far add up to 1.1"),
        ({"seconds": -1}, "entry 1: key 'seconds': it is not from 0 to"),
        ({"computed": "maybe"}, "entry 1: key 'computed': 'maybe' is neither true nor false"),
    ],
)
def test_impossible_facts_of_the_program_are_refused(keys, cause, tmp_path):
    sound = {"pattern": [0, 1], "share": 0.5, "seconds": 1e-3, "computed": True}
    deck = write_deck(tmp_path, [sound, {"pattern": [0, 1], **keys}])
    assert cause in run(BENCH, f"--deck={deck}", code=2).stderr
