"""Invented games under the headers that publishers and users write."""

import io

import pandas as pd
import pytest

from bayessport import InputError, read_games


def read(text, **options):
    return read_games(io.StringIO(text.replace(" // ", "\n")), **options)


def brief(games):
    """Each game as 'home away score result', with N if neutral."""
    return [
        f"{game.home} {game.away} "
        + ("" if pd.isna(game.home_score) else f"{game.home_score:g}-{game.away_score:g} ")
        + f"{game.result:g}"
        + " N" * game.neutral
        for game in games.itertuples()
    ]


# fmt: off
PUBLISHED = {
    "college football": (
        "Rk,Wk,Date,Time,Day,Winner,Pts,,Loser,Pts,Notes // "
        "1,1,Sep 2 2023,7:00 PM,Sat,(5) Owls,31,@,Bears,7, // "
        "Rk,Wk,Date,Time,Day,Winner,Pts,,Loser,Pts,Notes // "
        "2,20,Jan 8 2024,7:00 PM,Mon,Owls,10,N,(12) Ants,9,A Bowl",
        ["Bears Owls 7-31 0", "Ants Owls 9-10 0 N"], "2023-09-02", 2023),
    "NFL schedule": (
        "Week,Day,,VisTm,Pts,,HomeTm,Pts,Time // 1,Thu,2025-09-04,Owls,20,@,Bears,24,8:20 PM",
        ["Bears Owls 24-20 1"], "2025-09-04", None),
    "baseball team page": (
        "Gm#,Date,,Tm,,Opp,W/L,R,RA // 1,Monday Apr 3 2023 (1),boxscore,TBD,@,BOS,L-wo,2,3 // "
        "2,Monday Apr 3 2023 (2),boxscore,TBD,@,BOS,L,2,3",
        ["BOS TBD 3-2 1", "BOS TBD 3-2 1"], "2023-04-03", None),
    "FBref": (
        "Wk,Day,Date,Home,xG,Score,xG,Away,Venue,Notes // "
        "1,Sat,2023-08-12,Owls,1.2,(4) 1\u20131 (3),0.4,Bears,The Nest, // "
        "1,Sat,2023-08-12,Ants,,,,Owls,The Hill,Match Postponed",
        ["Owls Bears 1-1 0.5"], "2023-08-12", None),
    "football-data extra league": (
        "Country,League,Season,Date,Time,Home,Away,HG,AG,Res // "
        "Utopia,First,2012/2013,03/08/2012,23:00,Owls,Bears,1,0,H",
        ["Owls Bears 1-0 1"], "2012-08-03", "2012/2013"),
    "football-data in the summer of 2020": (
        "Div,Date,HT,AT,FTHG,FTAG,FTR // G1,05/07/2020,Owls,Bears,1,2,A",
        ["Owls Bears 1-2 0"], "2020-07-05", 2019),
    "old football.csv": (
        "Round,Date,Team 1,FT,HT,Team 2 // ?,(Sun) 10 Feb 1929 (W6),Owls (1),0-2,?,Bears (1)",
        ["Owls Bears 0-2 0"], "1929-02-10", None),
    "newer Kaggle": (
        "Season,DayNum,WTeamID,WScore,LTeamID,LScore,WLoc,NumOT,WFGM,LFGM // "
        "2024,0,1101,64,1329,59,A,0,26,21",
        ["1329 1101 59-64 0"], "2023-10-30", 2024),
    "FiveThirtyEight baseball": (
        "date,season,neutral,playoff,team1,team2,pitcher1,pitcher2,score1,score2 // "
        "2022-11-05,2022,0,w,HOU,PHI,a,b,4,1",
        ["HOU PHI 4-1 1"], "2022-11-05", 2022),
    "FiveThirtyEight hockey": (
        "season,date,playoff,neutral,status,ot,home_team,away_team,home_team_abbr,"
        "away_team_abbr,home_team_score,away_team_score // "
        "2023,2022-10-07,0,1,post,,Owls,Bears,OWL,BEA,4,1",
        ["Owls Bears 4-1 1 N"], "2022-10-07", 2023),
    "FiveThirtyEight soccer": (
        "season,date,league,team1,team2,spi1,spi2,proj_score1,proj_score2,score1,score2 // "
        "2016,2016-08-12,First,Owls,Bears,51,80,0.9,2.3,1,0",
        ["Owls Bears 1-0 1"], "2016-08-12", 2016),
    "FiveThirtyEight NBA history": (
        "game_id,_iscopy,year_id,date_game,team_id,pts,opp_id,opp_pts,game_location // "
        "g,1,1947,11/1/1946,NYK,68,TRH,66,A // g,0,1947,11/1/1946,TRH,66,NYK,68,H // "
        "h,0,1947,11/13/1946,NYK,60,TRH,50,H",
        ["TRH NYK 66-68 0", "NYK TRH 60-50 1"], "1946-11-01", 1947),
    "Retrosheet game information": (
        "gid,visteam,hometeam,site,date,gametype,vruns,hruns,wteam,lteam,season // "
        "x,BRO,TBA,STP01,20190418,regular,12,7,BRO,TBA,2019",
        ["TBA BRO 7-12 0"], "2019-04-18", 2019),
    "WNBA": (
        "Date,Visitor/Neutral,PTS,Home/Neutral,PTS // Wed Oct 18 2023,Owls,70,Bears,69 // "
        "Sat Jul 1 2023,Bears,1,Owls,2",
        ["Bears Owls 69-70 0", "Owls Bears 2-1 1"], "2023-10-18", 2023),
    "WTA": (
        "tourney_id,tourney_date,winner_id,winner_name,loser_id,loser_name,score // "
        "2024-1,20231231,1,Li Na,2,Li Na,6-1 2-0 RET // 2024-1,20231231,1,Li Na,3,Ann,W/O",
        ["Li Na (1) Li Na (2) 1 N"], "2023-12-31", 2024),
    "tennis-data.co.uk": (
        "Location,Date,Winner,Loser,WRank,LRank,WPts,LPts,Comment // "
        "Doha,02/01/2023,Zed,Ann,9,1,100,900,Completed // Doha,02/01/2023,Zed,Bo,9,5,1,2,Walkover",
        ["Ann Zed 0 N"], "2023-01-02", None),
    "Chatbot Arena": (
        "model_a,model_b,winner,tstamp // z,y,model_a,1682351591.13 // z,y,model_b,1682351599 // "
        "y,z,tie (bothbad),1682351600",
        ["z y 1 N", "z y 0 N", "y z 0.5 N"], "2023-04-24", None),
}
TYPED = {
    "home,away,result // P,Q,1 // P,Q,0.5 // Q,P,0 // Q,P,":
        ["P Q 1", "P Q 0.5", "Q P 0", "Q P nan"],
    "home,away,result // A,H,H // A,H,A // A,B,d // B,C,A": ["A H 1", "A H 0", "A B 0.5", "B C 0"],
    "home,away,result // P,Q,1 // P,Q,X // P,Q,2": ["P Q 1", "P Q 0.5", "P Q 0"],
    "home,away,result // P,Q,1 // P,Q,0 // P,Q,-1": ["P Q 1", "P Q 0.5", "P Q 0"],
    "home,away,result // P,Q,2 - 1 // P,Q,1:1 // P,Q,P-P": ["P Q 2-1 1", "P Q 1-1 0.5"],
    "home,away,home_win // P,Q,T // P,Q,F": ["P Q 1", "P Q 0"],
    "white,black,result // P,Q,1-0 // P,Q,\u00bd-\u00bd // P,Q,0-1": ["P Q 1", "P Q 0.5", "P Q 0"],
    "home,away,winner // P,Q,q // P,Q,Home // P,Q,draw": ["P Q 0", "P Q 1", "P Q 0.5"],
    "home,away,winner // 2,1,1 // 2,3,2": ["2 1 0", "2 3 1"],
    "home,away,margin // P,Q,-2.5 // P,Q,0": ["P Q 0", "P Q 0.5"],
    "home,away,winner,margin // P,Q,Q,3 // P,Q,P,5 wickets": ["P Q 0", "P Q 1"],
    "Away,Score,Home,Score // P,1,Q,2": ["Q P 2-1 1"],
    "home,away,score // P,Q,2\u22121 (1-0) // P,Q,1-1 (4-3 p) // Q,P,vs":
        ["P Q 2-1 1", "P Q 1-1 0.5", "Q P nan"],
    "home,away,score // P,Q,2-1 // Q,P,19:45": ["P Q 2-1 1", "Q P nan"],
    "home,away,score // P,Q,31:28 // Q,P,19:25": ["P Q 31-28 1", "Q P 19-25 0"],
    "home,away,hg,ag // P,Q,1 (4),1 (3)": ["P Q 1-1 0.5"],
    "home,away,score,status // P,Q,1-0,In Progress // P,Q,1-0,Final": ["P Q nan", "P Q 1-0 1"],
    "team,opponent,site,result,score // P,Q,H,L,3-1 // P,R,H,L,0-2": ["P Q 1-3 0", "P R 0-2 0"],
    "Home,Score,,Away // P,2,1,Q // Q,,,P": ["P Q 2-1 1", "Q P nan"],
    "Home,Away,Score, // P,Q,2-1,5": ["P Q 2-1 1"],
    "black,white,result // Q,P,1-0": ["P Q 1"],
    "winner,loser // Q,P // P,Q // P,BYE": ["P Q 0 N", "P Q 1 N"],
    "winner,loser,score // Q,P,6-4 6-3": ["P Q 0 N"],
    "winner,loser,score,home_team // Q,P,1-3,P // Q,P,2-0,Q": ["P Q 1-3 0", "Q P 2-0 1"],
    "winner,loser,count // Q,P,2 // P,Q,0": ["P Q 0 N", "P Q 0 N"],
    "player1,player2,win1,win2,draws // Q,P,1,1,1": ["Q P 1 N", "Q P 0.5 N", "Q P 0 N"],
    "team,opponent,site,result // P,Q,away,L 24-17": ["Q P 24-17 1"],
    "team,opponent,result // P,@ Q,W // P,vs. R,L": ["Q P 0", "P R 0"],
    "team,opponent,home,result // P,Q,no,W // P,R,yes,W": ["Q P 0", "P R 1"],
    "home,away,hg,ag,status // P,Q,0,0,Scheduled // P,Q,0,0,Postponed (snow) // P,Q,0,0,FT":
        ["P Q nan", "P Q 0-0 0.5"],
    "home,away,hg,ag,notes // P,Q,1,0,postponed from May 3 // TBD,TBD,,,final": ["P Q 1-0 1"],
}
# fmt: on


@pytest.mark.parametrize("name", PUBLISHED)
def test_publishers(name):
    text, expected, date, season = PUBLISHED[name]
    games = read(text)
    assert brief(games) == expected
    assert str(games.date[0].date()) == date
    assert games.get("season", pd.Series([None])).unique().tolist() == [season]


@pytest.mark.parametrize("text", TYPED)
def test_typed_tables(text):
    assert brief(read(text)) == TYPED[text]


def test_a_winners_margin_takes_the_winners_sign():
    assert read("home,away,winner,margin // P,Q,Q,3 // P,Q,P,5").margin.tolist() == [-3, 5]
    assert read("winner,loser,margin // Q,P,3").margin.tolist() == [-3]


def test_a_score_after_the_away_side_needs_its_order_named():
    text = "Visitor,Home,Final // P,Q,24-17"
    with pytest.raises(InputError, match="--column away_home_score=Final"):
        read(text)
    assert brief(read(text, columns={"away_home_score": "Final"})) == ["Q P 17-24 0"]
    assert brief(read(text, columns={"score": "Final"})) == ["Q P 24-17 1"]
    with pytest.raises(InputError, match="--column away_score=Score1"):
        read("Away,Home,Score1,Score2 // P,Q,24,17")


def test_a_lone_n_under_neutral_needs_its_meaning_named():
    text = "home,away,result,Neutral // P,Q,1,N // P,Q,0,"
    with pytest.raises(InputError, match="--column location=Neutral"):
        read(text)
    assert read(text, columns={"location": "Neutral"}).neutral.tolist() == [True, False]
    assert not read(text, columns={"neutral": "Neutral"}).neutral.any()


def test_columns_follow_their_side():
    games = read("WTeamID,LTeamID,WLoc,WFGM,LFGM,winner_coach,loser_coach // 1,2,A,26,21,w,l")
    assert games.iloc[0, 7:].to_dict() == {
        "home_FGM": 21, "away_FGM": 26, "home_coach": "l", "away_coach": "w",
    }  # fmt: skip


def test_the_venue_marker_is_found_wherever_it_stands():
    games = read("Week,Loser/tie,Winner/tie,PtsW,PtsL, // WildCard,P,Q,3,0,@")
    assert brief(games) == ["P Q 0-3 0"]
    assert games.postseason.tolist() == [True]


def test_unrecognised_columns_are_listed_with_the_option_to_type():
    text = "Heim,Gast,T1,T2 // P,Q,1,2"
    with pytest.raises(InputError, match=r"(?s)'Heim', 'Gast', 'T1', 'T2'.*--column home=COLUMN"):
        read(text)
    with pytest.raises(InputError, match=r"(?s)the results.*--column home_score=COLUMN"):
        read(text, columns={"home": "Heim", "away": "Gast"})
    columns = {"home": "heim", "away": "Gast", "home_score": "T1", "away_score": "T2"}
    assert brief(read(text, columns=columns)) == ["P Q 1-2 0"]
    assert brief(read(text, columns={v: k for k, v in columns.items()})) == ["P Q 1-2 0"]
    assert brief(read(text, columns={"winner": "Gast", "loser": "Heim"})) == ["P Q 0 N"]


def test_given_columns_override_recognised_ones():
    text = "home,away,home_score,away_score,hx,ax // P,Q,1,0,0.5,1.5"
    games = read(text, columns={"home_score": "hx", "away_score": "ax"})
    assert brief(games) == ["P Q 0.5-1.5 0"]
    assert games.home_score_source.tolist() == [1]
    with pytest.raises(InputError, match=r"Unknown column role 'hme'\. Nearest: 'home'"):
        read(text, columns={"hme": "hx"})


def test_a_first_side_that_never_loses_is_the_winner(capsys):
    text = "home,away,home_score,away_score" + " // Q,P,2,1 // P,Q,3,0" * 10
    assert brief(read(text))[:2] == ["P Q 1-2 0 N", "P Q 3-0 1 N"]
    assert "'home' never loses" in capsys.readouterr().err
    assert not read(text, columns={"home": "home"}).neutral.any()
    assert not read(text + " // P,Q,0,1").neutral.any()


def test_a_game_listed_by_both_teams_counts_once_and_a_doubleheader_twice():
    header = "date,team,opponent,location,team_score,opp_score"
    ours, theirs = " // 2024-05-01,P,Q,H,2,1" * 2, " // 2024-05-01,Q,P,A,1,2" * 2
    assert brief(read(header + theirs + ours)) == ["P Q 2-1 1"] * 2
    files = [io.StringIO((header + rows).replace(" // ", "\n")) for rows in (ours, theirs)]
    assert brief(read_games(files)) == ["P Q 2-1 1"] * 2
    with pytest.raises(InputError, match=r"row 3: the opponent's row .* another score"):
        read(header + " // 2024-05-01,P,Q,H,2,1 // 2024-05-01,Q,P,A,1,3")


def test_undated_rows_are_paired_only_where_that_is_the_habit():
    assert len(read("team,opponent,result // P,Q,W // Q,P,L // P,R,L // R,P,W")) == 2
    assert len(read("team,opponent,result // P,Q,W // Q,P,L // P,R,L // R,Q,W")) == 4
