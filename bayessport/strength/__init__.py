"""Team strength in a game's win probability, for every sport.

`pregame` turns ratings or forecasts into draws of each game's pre-game probability. `link` tilts
each draw of a sport's chain until the game opens at that probability.
"""
