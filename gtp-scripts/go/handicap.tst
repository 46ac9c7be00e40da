# Handicap stones: where they go, and what White gets for them.

# Fixed handicap uses the standard points. The reply may list them in any order.
boardsize 9
clear_board
1 fixed_handicap 3
#? [((C3|G7|C7)\s*){3}]
2 kalpa-to_move
#? [white]

# Handicap stones are not moves.
3 undo
#? [?cannot undo]
4 fixed_handicap 2
#? [?board not empty]
clear_board
5 fixed_handicap 10
#? [?invalid number of stones]
6 set_free_handicap C3 C3
#? [?bad vertex list]

# Under area scoring each handicap stone is also a point, which some rules give back to White.
# Black has two of them, and 15 points to White's 10.
#
#    5 . . X O .
#    4 . . X O .
#    3 . . X O .
#    2 . . X O .
#    1 . . X O .
#      A B C D E
kalpa-variant chinese board=square:5 komi=0.5
set_free_handicap C1 C2
play w D1
play b C3
play w D2
play b C4
play w D3
play b C5
play w D4
play b pass
play w D5

# Chinese rules give a point for each stone.
7 kalpa-count
#? [black 15 white 12\.5]

# AGA rules give one for each stone after the first.
kalpa-rule handicap_bonus n-1
8 kalpa-count
#? [black 15 white 11\.5]

# New Zealand rules give none.
kalpa-rule handicap_bonus 0
9 kalpa-count
#? [black 15 white 10\.5]

# Some servers send the handicap as a run of black moves. That counts as well.
kalpa-variant chinese board=square:5 komi=0.5
play b B2
play b D4
play w C3
10 kalpa-count
#? [black 2 white 3\.5]

# Unless two white stones follow at once: that is a problem being set up.
play w C2
11 kalpa-count
#? [black 2 white 2\.5]
