import pytest

import bayessport as bs
from bayessport.plots.wording import percent
from tests.plots.made_up import AWKWARD, fitted, games

TITLE = "</title><b>$$League$$</b>"


def column(page, table, heading):
    headings = page.locator(f"#{table} th").all_text_contents()
    cells = f"#{table} tbody tr:not([hidden]) td:nth-child({headings.index(heading) + 1})"
    return page.locator(cells).all_text_contents()


def sort_by(page, heading):
    page.locator("#ratings-table").get_by_role("button", name=heading, exact=True).click()


@pytest.fixture(scope="module")
def fit():
    return fitted(games(AWKWARD, unplayed=12, sigma=1.5), reference=AWKWARD[1])


@pytest.fixture(scope="module")
def path(fit, tmp_path_factory):
    file = tmp_path_factory.mktemp("report") / "league.html"
    return bs.report.league(fit, file, title=TITLE, simulations=2000, top=2)


def test_names_with_markup_stay_text(open_page, screen, tooltip_at, fit, path):
    page, ranked = open_page(path, screen), list(fit.ratings().index)
    assert page.title() == page.locator("h1").inner_text() == TITLE
    assert column(page, "ratings-table", "Team") == ranked
    assert sorted(page.locator("#home option").all_text_contents()) == sorted(AWKWARD)
    assert f"against {AWKWARD[1]}" in page.locator("#ratings p").first.inner_text()
    for rank, team in enumerate(ranked, start=1):
        assert tooltip_at(page, rank).startswith(team)
    assert page.evaluate(
        "[...document.querySelectorAll('.scroller')].every((b) => b.scrollWidth <= b.clientWidth)"
    )


def test_the_table_sorts_by_value_and_by_name(open_page, screen, fit, path):
    page, table = open_page(path, screen), fit.ratings()
    shown = [
        float(cell.replace("\N{MINUS SIGN}", "-"))
        for cell in column(page, "ratings-table", "Rating")
    ]
    assert shown == pytest.approx(list(table["mean"]), abs=0.005)
    sort_by(page, "Team")
    assert column(page, "ratings-table", "Team")[-2:] == AWKWARD[-2:]
    for order in (table.index, table.index[::-1]):
        page.locator("#ratings-table th", has_text="Rating").click()
        assert column(page, "ratings-table", "Team") == list(order)


def test_the_picker_shows_what_predict_gives(open_page, screen, fit, path):
    page, (away, home) = open_page(path, screen), AWKWARD[1:3]
    page.select_option("#home", label=away)
    page.select_option("#away", label=away)
    assert page.locator("#same-team").is_visible()
    assert page.locator("#answer").is_hidden()
    page.select_option("#away", label=home)
    page.click("#swap")
    for neutral in (False, True):
        page.set_checked("#neutral", neutral)
        expected = fit.predict(home, away, neutral=neutral).iloc[0]
        for name in ("home", "away", "p_home", "p_home_lower", "p_home_upper", "p_tie", "p_away"):
            shown = page.locator(f"[data-shows={name}]").first.inner_text()
            assert shown == (percent(expected[name]) if "_" in name else expected[name])


def test_fixtures_season_odds_and_diagnostics(open_page, fit, path):
    page, odds = open_page(path), fit.predict()
    assert column(page, "fixtures-table", "Home") == list(odds["home"])
    assert column(page, "fixtures-table", "Away win") == list(map(percent, odds["p_away"]))
    standings = bs.simulate_season(fit, simulations=2000).standings(top=2)
    assert column(page, "season-table", "Team") == list(standings.index)
    assert column(page, "season-table", "Top 2") == list(map(percent, standings["p_top_2"]))
    assert "passed its checks" in page.locator("#diagnostics").inner_text()


def test_1400_players_fit_in_a_page_that_can_be_mailed(open_page, tmp_path):
    fit = fitted(games(1400, each=10))
    path = bs.report.league(fit, tmp_path / "large.html")
    assert path.stat().st_size < 10e6
    page = open_page(path, "phone")
    assert len(column(page, "ratings-table", "Team")) == 50
    page.get_by_label("Search the table").fill("TEAM 1399")
    assert column(page, "ratings-table", "Team") == ["Team 1399"]
    page.get_by_label("Search the table").fill("")
    page.get_by_text("Show all 1,400").click()
    assert len(column(page, "ratings-table", "Team")) == 1400


def test_ratings_over_time_get_a_chart(open_page, screen, tmp_path):
    fit = fitted(games(AWKWARD, each=40, days=700), draws=100)
    page = open_page(bs.report.league(fit, tmp_path / "dynamic.html"), screen)
    assert page.locator(".key li").all_text_contents() == list(fit.ratings().index[:4])
    assert page.locator("#history canvas").first.is_visible()


def test_retired_teams_are_explained_without_python(tmp_path):
    table = games(each=60, days=1500)
    table.loc[:40] = table.loc[:40].replace("Team 0", "Retired")
    html = bs.report.league(table, tmp_path / "retired.html", seed=1).read_text("utf-8")
    assert "Tables leave out" in html
    assert "inactive=True" not in html


def test_a_finished_league_has_no_fixtures_or_odds(tmp_path):
    html = bs.report.league(games(), tmp_path / "done.html", seed=1).read_text("utf-8")
    assert 'id="ratings"' in html
    assert 'id="fixtures"' not in html
    assert 'id="season"' not in html


def test_a_doubtful_fit_says_so_at_the_top(tmp_path):
    with pytest.warns(bs.ConvergenceWarning):
        fit = fitted(games(), draws=10)
    html = bs.report.league(fit, tmp_path / "few.html").read_text("utf-8")
    assert "do not rely on this fit" in html.partition("</header>")[0]
    assert "failed its checks" in html


def test_a_refusal_leaves_the_earlier_page(fit, tmp_path):
    (path := tmp_path / "kept.html").write_text("earlier")
    with pytest.raises(bs.InputError, match="points"):
        bs.report.league(fit, path, points="lots")
    with pytest.raises(bs.InputError, match="go to fit_ratings"):
        bs.report.league(fit, path, outcome="win")
    assert path.read_text() == "earlier"
