# A short tournament for gomill's ringmaster: an even game, and each kind of handicap both ways round.
# KALPA and GNUGO in the environment name the engines.
competition_type = "playoff"

import os

board_size = 9
komi = 7.5
move_limit = 250
scorer = "players"

players = {
    "kalpa": Player([os.environ["KALPA"], "--threads", "1", "--seed", "1", "--visits", "100"]),
    "gnugo": Player([os.environ["GNUGO"], "--mode", "gtp", "--level", "1", "--seed", "1", "--chinese-rules"],
                    is_reliable_scorer=False),
}

matchups = [
    Matchup("gnugo", "kalpa", number_of_games=1),
    Matchup("kalpa", "gnugo", handicap=2, komi=0.5, alternating=True, number_of_games=2),
    Matchup("kalpa", "gnugo", handicap=3, handicap_style="free", komi=0.5, alternating=True, number_of_games=2),
]
