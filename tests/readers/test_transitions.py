import io

import numpy as np
import pandas as pd
import pytest

from bayessport import InputError
from bayessport.readers.transitions import read_transitions


@pytest.mark.parametrize(
    "text",
    [
        "state,next_state,reward,count\n007,NA,1.5,3\nNA,0-15,0,2\n",
        "My chain\n\nFrom;To;Reward;N\r\n007; NA ;1,5;3\r\n\r\nNA;0-15;0;2\r\n",
        "COUNT\tNext State\tState\tReward\tnotes\n3\tNA\t007\t1.5\t\n2\t0-15\tNA\t0\tx\n",
    ],
)
def test_files_as_people_save_them(text):
    moves = read_transitions(io.StringIO(text))
    assert moves.states == ["0-15", "007", "NA"]
    found = [moves.state, moves.next_state, moves.reward, moves.count]
    np.testing.assert_array_equal(found, [[1, 2], [2, 0], [1.5, 0], [3, 2]])


def test_numbered_states_are_numbers_however_they_are_stored():
    assert read_transitions(io.StringIO("state,next_state\n10,9\n9,-1\n")).states == [-1, 9, 10]
    assert read_transitions(pd.DataFrame({"state": [1, 2], "to": [2.0, 3.0]})).states == [1, 2, 3]


def test_tuples_of_numpy_numbers_are_the_same_states():
    frame = pd.DataFrame(
        {"state": [(0, 1), (2, 3)], "next_state": [tuple(np.array([2, 3])), [0, 1]]}
    )
    assert read_transitions(frame).states == [(0, 1), (2, 3)]


def test_counts_straight_from_pandas():
    counted = pd.DataFrame({"state": list("aab"), "next_state": list("bbc")}).value_counts()
    assert read_transitions(counted.to_frame()).count.tolist() == [2, 1]
    assert read_transitions(counted).count.tolist() == [2, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("state,next_state,count\na,b,1\nb,c,-2\n", "row 3, column 'count': '-2' .* state 'b'"),
        ("state,next_state,count\na,b,1\nb,c,\n", "row 3, column 'count': the value is missing"),
        ("state,next_state,reward\na,b,lots\n", "row 2, column 'reward': 'lots'"),
        ("state,next_state\na,b\nb,\n", "row 3, column 'next_state': the value is missing"),
        ("state,next_state,count\na,b,1\nc,,\n", "row 3, column 'next_state'"),
        ("state,next_state,probability\na,b,1\n", "use value_iteration"),
        ("state,next_state,group\na,b,g\n", "needs an outcome column"),
        ("state,next_state,group,outcome\na,b,g,\n", "row 2, column 'outcome'"),
        ("state,destination\na,b\n", "no column 'next_state'"),
        ("state,next_state\n", "no transitions"),
    ],
)
def test_bad_tables_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_transitions(io.StringIO(text))


def test_capitals_and_totals_change_nothing(tmp_path):
    rows = ["state,next_state,count", "Deuce,hold,3", "deuce,Bb,2", "Bb,BB,1", "BB,deuce,1"]
    (tmp_path / "moves.csv").write_text("\n".join([*rows, "Total,,7"]))
    moves = read_transitions(tmp_path / "moves.csv")
    assert moves.states == ["BB", "Bb", "deuce", "hold"]
    assert (list(moves.state), moves.count.sum()) == ([2, 2, 1, 0], 7)
