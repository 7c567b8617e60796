"""The layouts of game files: which column plays which role. See docs/input.md.

Spellings are separated by spaces, best first, and match whatever their case or punctuation.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

# The roles that hold the two sides. Only the first pair has a home side without a `location`.
HOME, WINNER, TEAM, FIRST = SIDES = (
    ("home", "away"),
    ("winner", "loser"),
    ("team", "opponent"),
    ("first", "second"),
)


def _spell(sides: str, suffixes: str) -> str:
    return " ".join(side + suffix for suffix in suffixes.split() for side in sides.split())


_NAME = "_ _team _team_name _name _player _team_abbr _abbr _club _side _team_id _id"
_SCORE = "_score _points _pts _goals _runs _team_score _team_goals _team_goal _final _score_ct"
_AWAY = "away visitor visiting visitors road vis guest"

# What each role is usually called. A layout adds to these, or overrides them.
SPELLINGS = {
    "home": _spell("home host", _NAME) + " team_home home_tm home/neutral white",
    "away": _spell(_AWAY, _NAME) + " team_away vis_tm visitor/neutral black",
    "winner": _spell("winner winning", _NAME) + " winner/tie won_by",
    "loser": _spell("loser losing", _NAME) + " loser/tie",
    "team": "team team_name tm school player team_id",
    "opponent": "opponent opp opponent_name opp_name opponent_team opp_team opp_id opponent_id",
    "first": "player1 player_a team_a model_a left p1 item1 first",
    "second": "player2 player_b team_b model_b right p2 item2 second",
    "home_score": _spell("home host", _SCORE) + " score_home pts_home goals_home hg hgoal hscore"
    " score1 team1_score goals1 points1 hs",
    "away_score": _spell(_AWAY, _SCORE) + " score_away pts_away goals_away ag vgoal ascore vscore"
    " score2 team2_score goals2 points2 as",
    "winner_score": _spell("winner winning", _SCORE) + " w_score pts_w pts_winner",
    "loser_score": _spell("loser losing", _SCORE) + " l_score pts_l pts_loser",
    "team_score": _spell("team", _SCORE) + " points_for goals_for pf gf pts points score r",
    "opponent_score": _spell("opponent opp", _SCORE) + " points_against goals_against pa ga ra",
    "first_score": "score1 score_a " + _spell("player1 player_a team_a p1 first", _SCORE),
    "second_score": "score2 score_b " + _spell("player2 player_b team_b p2 second", _SCORE),
    "score": "score ft final_score full_time final",
    "away_home_score": "",
    "result": "result outcome home_win home_won home_team_wins ftr res result1 w/l win won",
    "margin": "margin home_margin point_diff score_diff goal_diff",
    "home_wins": "home_wins wins1 win1 wins_a winner_model_a",
    "away_wins": "away_wins wins2 win2 wins_b winner_model_b",
    "ties": "ties draws winner_tie",
    "count": "",
    "location": "location game_location home_away h/a venue site loc where",
    "at_home": "is_home at_home home home_team host",
    "neutral": "neutral neutral_site neutral_venue is_neutral neutral_field neutral_court "
    "neutral_ground stadium_neutral",
    "date": "date game_date match_date gameday date_game start_date schedule_date game_date_est "
    "datetime date_utc timestamp tstamp kickoff played_on",
    "year": "year",
    "month": "month",
    "day": "day",
    "day_number": "day_num day_number",
    "season": "season schedule_season",
    "postseason": "postseason playoff playoffs is_playoff is_playoffs schedule_playoff",
    "status": "status game_status match_status comment comments notes note",
    "game_id": "game_id",
    "winner_id": "",
    "loser_id": "",
}
# A word that heads two columns, one score beside each side.
TWIN_SCORES = ("pts", "g", "score", "goals", "points", "r", "runs")
TIDY_COLUMNS = ("date", "home", "away", "home_score", "away_score", "result", "neutral")


@dataclass(frozen=True)
class Layout:
    """One way of listing games.

    Attributes
    ----------
    name : str
        What the note calls it.
    sides : tuple of str
        The roles that hold the two sides.
    marks : str
        Columns that tell this layout from others with such sides. Generic layouts have none.
    columns : mapping
        Spellings that replace the usual ones. An empty one turns a role off.
    day_first : bool, optional
        The publisher's order of day and month, used when the dates cannot settle it.
    season_shift : int, optional
        Months that carry a season's games into the year that names it.
    season_prefix : str, optional
        A column that begins with the season's year.
    postseason : str, optional
        A pattern that the `postseason` column matches in such games, if it is not a flag.
    lists_unplayed : bool
        Whether a named winner with no score is a game yet to be played.
    """

    name: str
    sides: tuple[str, str]
    marks: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    day_first: bool | None = None
    season_shift: int | None = None
    season_prefix: str | None = None
    postseason: str | None = None
    lists_unplayed: bool = False


_OWN_NAMES = {role: role for role in (*TIDY_COLUMNS, "margin", "season", "postseason")}
TIDY = Layout("tidy", HOME, " ".join(TIDY_COLUMNS), dict.fromkeys(SPELLINGS, "") | _OWN_NAMES)
_NUMBERED = {"home": "team1 team1_name", "away": "team2 team2_name"}
_REFERENCE: dict[str, Any] = {"day_first": False, "lists_unplayed": True}

# fmt: off
# The first layout whose marks and sides are all there is the one.
LAYOUTS = (
    TIDY,
    Layout("nflverse", HOME, "gameday game_type", {"result": "", "postseason": "game_type"},
           postseason="WC|DIV|CON|SB|POST"),
    Layout("FiveThirtyEight", HOME, "team1 playoff", _NUMBERED, postseason="(?!0$|false$|na$).+"),
    Layout("FiveThirtyEight soccer", HOME, "spi1", _NUMBERED),
    Layout("FiveThirtyEight", TEAM, "_iscopy", {"season": "year_id", "result": ""},
           day_first=False),
    Layout("Pro Football Reference", WINNER, "week winner/tie", {"postseason": "week"},
           season_shift=-6, postseason=r"wild.*|div.*|conf.*|super.*|champ.*", **_REFERENCE),
    Layout("Pro Football Reference", HOME, "vis_tm", {"date": "date unnamed:2"}, **_REFERENCE),
    Layout("Sports Reference college", WINNER, "rk wk", season_shift=-6, **_REFERENCE),
    Layout("Baseball Reference", TEAM, "gm# ra", {"result": ""}, **_REFERENCE),
    Layout("Basketball Reference", HOME, "visitor/neutral", season_shift=4, **_REFERENCE),
    Layout("Hockey Reference", HOME, "visitor g g.1", season_shift=4, **_REFERENCE),
    Layout("football-data.co.uk", HOME, "fthg ftag",
           {"home": "home_team ht", "away": "away_team at", "home_score": "fthg",
            "away_score": "ftag"}, day_first=True, season_shift=-6),
    Layout("football-data.co.uk", HOME, "league hg ag res", day_first=True),
    Layout("football.csv", HOME, "team1 ft", _NUMBERED),
    Layout("Kaggle NCAA", WINNER, "wloc",
           {"winner": "w_team w_team_id", "loser": "l_team l_team_id", "location": "wloc",
            "postseason": "day_num"}, postseason=r"13[4-9]|1[4-9]\d"),
    Layout("Retrosheet", HOME, "home_score_ct",
           {"date": "date game_dt", "result": ""}, season_shift=0),
    Layout("Retrosheet", HOME, "visteam vruns hruns",
           {"away": "visteam", "home_score": "hruns", "away_score": "vruns", "location": "",
            "postseason": "gametype"}, season_shift=0,
           postseason="wildcard|divisionseries|lcs|worldseries|championship"),
    Layout("Tennis Abstract", WINNER, "tourney_date",
           {"winner": "winner_name", "loser": "loser_name", "winner_id": "winner_id",
            "loser_id": "loser_id", "date": "tourney_date", "score": "", "status": "score"},
           season_prefix="tourney_id"),
    Layout("tennis-data.co.uk", WINNER, "wrank lrank", {"location": ""}, day_first=True),
    Layout("home and away", HOME),
    Layout("winner and loser", WINNER, columns={"count": "count freq frequency wins"}),
    Layout("team and opponent", TEAM, columns={"location": SPELLINGS["location"] + " side"}),
    Layout("team 1 at home", HOME, columns=_NUMBERED),
    Layout("two sides", FIRST),
    Layout("two sides", FIRST, columns={"first": "team player", "second": "team.1 player.1"}),
)
# fmt: on

# The leading fields of a Retrosheet game log, which has no header.
_GAME_LOG = (
    "date game_number weekday away away_league away_game_number home home_league "
    "home_game_number away_score_ct home_score_ct outs day_night completion forfeit protest "
    "park_id attendance minutes away_line_score home_line_score"
)


def name_headerless(row: list[str]) -> list[str] | None:
    """Name the columns of a file with no header, given its first row."""
    if len(row) < 11 or not re.fullmatch(
        r"[0-3AB](\.0)?,(Mon|Tue|Wed|Thu|Fri|Sat|Sun)", ",".join(row[1:3])
    ):
        return None
    names = _GAME_LOG.split()
    return names + [f"field_{number}" for number in range(len(names) + 1, len(row) + 1)]


KNOWN_COLUMNS = frozenset(
    spelling
    for spellings in (SPELLINGS, *({**each.columns, "": each.marks} for each in LAYOUTS))
    for spelling in " ".join(spellings.values()).split()
)
