import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import bayessport as bs
from bayessport.markov import paths, posterior
from benchmarks.calibration.chains import inning, tennis

ONE_STATE = pd.DataFrame({"state": "S", "next_state": ["H", "A", "S"], "count": [30, 10, 60]})
SERVE = tennis().moves.assign(count=lambda moves: np.where(moves["outcome"] == "won", 6, 4))


def table(*rows):
    return pd.DataFrame(rows, columns=["state", "next_state", "count", "reward"][: len(rows[0])])


@pytest.fixture(scope="module")
def runs():
    return bs.fit_chain(inning().moves.assign(count=[14, 4, 2] * 9), draws=200, seed=1)


def test_one_state_is_exactly_beta_31_11():
    fit = bs.fit_chain(ONE_STATE, win="H", draws=40_000, seed=1)
    expected = [0.7381, 0.0670, 0.6215, 0.8417]
    np.testing.assert_allclose(fit.values().loc["S"], expected, atol=0.002)
    draws = fit.idata.posterior["value"].sel(state="S").to_numpy().ravel()
    assert stats.kstest(draws, stats.beta(31, 11).cdf).pvalue > 0.001
    assert fit.values()["mean"][["H", "A"]].tolist() == [1, 0]


def test_a_server_who_wins_60_percent_of_points():
    # p^4 (15 - 34p + 28p^2 - 8p^3) / (1 - 2p + 2p^2) = 0.735729
    fit = bs.fit_chain(SERVE.assign(count=SERVE["count"] * 1e12), win="hold", seed=1)
    assert fit.values().loc["0-0", "mean"] == pytest.approx(0.735729, abs=1e-6)


def test_one_draw_of_a_shared_row_serves_all_its_states():
    fit = bs.fit_chain(SERVE.assign(group="serve"), win="hold", draws=4000, seed=1)
    p = fit.transition_matrices().sel(state="0-0", next_state="1-0").to_numpy().ravel()
    assert stats.kstest(p, stats.beta(91, 61).cdf).pvalue > 0.001
    game = p**4 * (15 - 34 * p + 28 * p**2 - 8 * p**3) / (1 - 2 * p + 2 * p**2)
    np.testing.assert_allclose(fit.value_draws().sel(state="0-0")[0], game, atol=1e-12)


def test_two_outcomes_may_share_a_next_state():
    fit = bs.fit_chain(table(("S", "end", 2, 0), ("S", "end", 0, 7)), draws=20_000, seed=1)
    assert fit.values().loc["S", "mean"] == pytest.approx(7 / 4, abs=0.04)


def test_a_log_and_its_counts_in_any_order_give_the_same_draws():
    log = ONE_STATE.loc[ONE_STATE.index.repeat(ONE_STATE["count"])].drop(columns="count")
    log = log.sample(frac=1, random_state=0)
    counted, logged = (bs.fit_chain(m, win="H", seed=3) for m in (ONE_STATE, [log[:9], log[9:]]))
    pd.testing.assert_frame_equal(counted.values(), logged.values())
    assert not counted.values().equals(bs.fit_chain(ONE_STATE, win="H", seed=4).values())


@pytest.mark.parametrize("kept_numbers", [0, 2**18])
def test_every_method_uses_the_same_draws(monkeypatch, kept_numbers):
    monkeypatch.setattr(posterior, "_KEPT_NUMBERS", kept_numbers)
    fit = bs.fit_chain(SERVE, win="hold", draws=37, seed=1)
    live = fit.states.difference(fit.terminal)
    values = fit.value_draws().sel(state=live)
    dense = bs.value_iteration(fit.transition_matrices(), fit.states == "hold")
    np.testing.assert_allclose(dense[..., fit.states.get_indexer(live)], values, atol=1e-12)
    np.testing.assert_allclose(fit.absorption_draws(live).sel(terminal="hold"), values, atol=1e-12)
    ended = fit.step_draws(10**15, live).sel(next_state="hold")
    np.testing.assert_allclose(ended, values, atol=1e-12)


@pytest.mark.parametrize("start", [None, "1 out, 1 on"])
@pytest.mark.parametrize("n", [0, 1, 3, 1000])
def test_n_steps_are_powers_of_each_draw(runs, n, start):
    powers = np.linalg.matrix_power(runs.transition_matrices().to_numpy()[0], n).mean(axis=0)
    expected = pd.DataFrame(powers, runs.states, runs.states)
    found = runs.step_probabilities(n, start)["mean"].unstack()
    np.testing.assert_allclose(found, expected.loc[found.index, found.columns], atol=1e-12)


def test_absorption_needs_no_rewards():
    ends = bs.fit_chain(ONE_STATE, seed=1).absorption_probabilities("S")
    assert ends["mean"].sum() == pytest.approx(1)
    assert ends.loc[("S", "H"), "mean"] == pytest.approx(31 / 42, abs=0.01)


def test_simulated_paths_join_up_end_and_average_to_the_value(runs):
    moves = runs.simulate("0 out, 0 on", 20_001, seed=1)
    by_path = moves.groupby("path")
    assert (by_path["next_state"].shift().fillna("0 out, 0 on") == moves["state"]).all()
    assert by_path["next_state"].last().tolist() == ["end"] * 20_001
    totals, value = by_path["reward"].sum(), runs.value_draws().sel(state="0 out, 0 on")[0]
    assert abs(totals.mean() - float(value.mean())) < 4 * totals.sem()
    assert np.corrcoef(totals.groupby(by_path["draw"].first()).mean(), value)[0, 1] > 0.7
    assert moves.equals(runs.simulate("0 out, 0 on", 20_001, seed=1))


def test_paths_can_be_cut_short_and_endless_ones_are_refused(monkeypatch):
    slow = bs.fit_chain(table(("S", "S", 1e12, 1), ("S", "end", 1, 1)), seed=1)
    assert slow.simulate("S", 2, max_steps=3)["step"].tolist() == [0, 1, 2] * 2
    assert slow.simulate("end").empty
    monkeypatch.setattr(paths, "MOST_STEPS", 1000)
    with pytest.raises(bs.InputError, match="max_steps"):
        slow.simulate("S")


@pytest.mark.parametrize(
    "names",
    [["S", "H", "A"], [5, 10, -1], [(0, 0), (1, 0), (0, 1)], [(0, "x"), "é/ <b>", 3], [0.5, 1, 0]],
)
def test_save_and_load_change_nothing(tmp_path, names):
    start, win, loss = names
    fit = bs.fit_chain(table((start, win, 3), (start, loss, 1), (start, start, 2)), win=win)
    fit.save(tmp_path / "chain.nc")
    loaded = bs.load(tmp_path / "chain.nc")
    assert set(loaded.states) == set(names)
    for call in (
        lambda each: each.values(),
        lambda each: each.transitions(),
        lambda each: each.absorption_probabilities(start, ci_kind="hdi"),
        lambda each: each.simulate(start, 5, seed=1),
    ):
        pd.testing.assert_frame_equal(call(loaded), call(fit))
    assert loaded.idata.identical(fit.idata)
    assert repr(loaded) == repr(fit)


@settings(max_examples=20)
@given(st.integers(0, 999))
def test_row_order_and_state_names_do_not_change_the_posterior(seed):
    rng = np.random.default_rng(seed)
    # Fractional counts, so that no two outcomes tie for the place of a borrowed one.
    moves = inning().moves.assign(count=rng.uniform(1, 9, 27)).drop(3 * rng.choice(9, 4) + 1)
    states = [*inning().states, "end"]
    names = dict(zip(states, rng.permutation(10).tolist(), strict=True))
    renamed = moves.assign(**{end: moves[end].map(names) for end in ("state", "next_state")})
    fit, shuffled, other = (
        bs.fit_chain(each, draws=8, seed=1)
        for each in (moves, moves.sample(frac=1, random_state=seed), renamed)
    )
    pd.testing.assert_frame_equal(shuffled.values(), fit.values())
    weights = [
        each[["reward", "count", "prior"]]
        .reset_index()
        .sort_values(["state", "next_state", "reward"])
        for each in (fit.transitions().rename(index=names), other.transitions())
    ]
    np.testing.assert_allclose(*(each.to_numpy(float) for each in weights), atol=1e-9)


def test_a_fit_cannot_be_changed_through_its_draws(runs):
    with pytest.raises(ValueError, match="read-only"):
        runs.idata.posterior["value"].to_numpy()[:] = 0


def test_names_are_text_in_a_notebook():
    assert "<b>" not in bs.fit_chain(table(("<b>", "<b>x", 1, 1)))._repr_html_()


def test_terminal_states_earn_nothing_and_restarts_are_left_out(capsys):
    moves = table(("S", "end", 99, 2), ("end", "end", 5, 100), ("end", "S", 98, 100))
    assert bs.fit_chain(moves, terminal="end").values()["mean"].to_dict() == {"S": 2, "end": 0}
    assert "Left out 1 rows that leave a terminal state: 'end'" in capsys.readouterr().err


def test_an_inferred_loss_is_said(capsys):
    bs.fit_chain(ONE_STATE, win="H")
    assert "as losses, being never left: 'A'" in capsys.readouterr().err


CUT_SHORT = table(("S", "H", 3), ("S", "A", 3), ("S", "rain", 1))
GROUPED = SERVE.assign(group="serve")


@pytest.mark.parametrize(
    ("moves", "options", "message"),
    [
        (CUT_SHORT, {"win": "H"}, "never left: 'A', 'rain'"),
        (CUT_SHORT, {"win": "H", "terminal": ["H", "A"]}, "never left: 'rain'"),
        (table(("S", "H", 1), ("H", "H", 1), ("S", "rain", 1)), {}, "never left: 'rain'"),
        (table(("S", "H", 1), ("S", "X", 1), ("X", "Y", 1), ("Y", "X", 1)), {}, "state: 'X', 'Y'"),
        (table(("S", "H", 1), ("X", "X", 1)), {"terminal": "H"}, "never reach .* 'X'"),
        (table(("X", "Y", 1), ("Y", "X", 1)), {}, "No state can reach .* 'X', 'Y'"),
        (table(("Bb", "end", 1, 1), ("S", "BB", 1, 1)), {}, "'BB'.* spelled almost like"),
        (table(("H", "H", 1)), {}, "nothing to fit"),
        (ONE_STATE, {"win": "h"}, "Unknown state 'h'. Nearest: 'H'"),
        (ONE_STATE, {"prior": 0}, "prior must be a number above 0"),
        (ONE_STATE, {"draws": 10**9}, "draws must be at most"),
        (GROUPED[1:], {}, "outcome 'won' of its group leads from the state '0-0'"),
        (GROUPED.assign(outcome="won"), {}, "'0-0', the outcome 'won' has more than one"),
        (GROUPED.assign(group=GROUPED["outcome"]), {}, "need the same group"),
    ],
)
def test_chains_without_defined_values_are_refused(moves, options, message):
    with pytest.raises(bs.InputError, match=message):
        bs.fit_chain(moves, **options)


def test_large_results_are_refused_before_they_are_made():
    line = pd.DataFrame({"state": range(20_000), "next_state": range(1, 20_001), "reward": 1})
    with pytest.raises(bs.InputError, match="past the limit of 8 GB"):
        bs.fit_chain(line, draws=100_000)
    fit = bs.fit_chain(line, draws=4)
    for too_large in (fit.transition_matrices, lambda: fit.step_probabilities(2)):
        with pytest.raises(bs.InputError, match="past the limit of 8 GB"):
            too_large()
    with pytest.raises(bs.InputError, match="multiplications is past the limit"):
        fit.step_probabilities(10**12, start=0)
    assert fit.step_probabilities(5, start=0).loc[(0, 5), "mean"] == 1


MOVE = st.tuples(st.integers(0, 4), st.integers(0, 6), st.integers(0, 40))


@settings(max_examples=150)
@given(st.lists(MOVE, min_size=1, max_size=14), st.sampled_from([None, 1.0, 0.05]), st.booleans())
def test_any_table_is_refused_or_satisfies_the_bellman_equation(rows, prior, unseen):
    moves = table(*rows).assign(reward=lambda each: each["next_state"] - 3)
    try:
        fit = bs.fit_chain(moves, prior=prior, unseen=unseen, draws=5, seed=1)
    except bs.InputError:
        return
    p, v = fit.transition_matrices().to_numpy()[0], fit.value_draws().to_numpy()[0]
    onward = np.einsum("dij,dj->di", p, fit.states.to_numpy() - 3 + v)
    np.testing.assert_allclose(p.sum(axis=-1), 1)
    expected = np.where(fit.states.isin(fit.terminal), 0, onward)
    np.testing.assert_allclose(v, expected, atol=1e-9 * max(1, abs(v).max()))
