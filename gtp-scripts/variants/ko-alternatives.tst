# Variants that deal with ko in another way.

# No-ko Go: the first capture of a ko is already illegal.
#    3 . X O .
#    2 X O . O
#    1 . X O .
#      A B C D
kalpa-variant no_ko board=square:4x3
kalpa-setup black A2 B1 B3 white B2 C1 C3 D2
1 is_legal b C2
#? [0]

# So one eye and a ko are enough to live.
#    5 . O . O X
#    4 O O O X X
#    3 X X X X .
#    2 . . . . .
#    1 . . . . .
#      A B C D E
kalpa-variant no_ko board=square:5
kalpa-setup black A3 B3 C3 D3 D4 E4 E5 white A4 B4 B5 C4 D5
2 is_legal b C5
#? [0]
3 is_legal b A5
#? [0]

# The Geneva rule: the retake is legal, and both stones go.
#    3 . X O .
#    2 X O . O
#    1 . X O .
#      A B C D
kalpa-variant geneva board=square:4x3
kalpa-setup black A2 B1 B3 white B2 C1 C3 D2
play b C2
play w B2
4 kalpa-captured
#? [((B2|C2)\s*){2}]
5 kalpa-to_move
#? [black]

# Any repetition, however long the cycle, forfeits the stone just played.
#    5 X O . O O
#    4 X X O O O
#    3 X . X O .
#    2 X X O O O
#    1 X O . O O
#      A B C D E
kalpa-variant geneva board=square:5
kalpa-setup black A1 A2 A3 A4 A5 B2 B4 C3 white B1 B5 C2 C4 D1 D2 D3 D4 D5 E1 E2 E4 E5 to_move white
play w E3
play b C5
play w B3
play b C1
play w B5
play b C3
play w B1
6 kalpa-captured
#? [((B1|C1)\s*){2}]

# Stoical Go: no capture straight after a capture.
#    3 . X O .
#    2 X O . O
#    1 . X O .
#      A B C D
kalpa-variant stoical board=square:4x3
kalpa-setup black A2 B1 B3 white B2 C1 C3 D2
play b C2
7 is_legal w B2
#? [0]

# The ban covers the whole board.
#    3 . . . . .
#    2 X . . . O
#    1 O . . . X
#      A B C D E
kalpa-variant stoical board=square:5x3
kalpa-setup black A2 E1 white A1 E2
play b B1
8 is_legal w D1
#? [0]
9 is_legal w C3
#? [1]

# The ban lasts one move.
#    3 . . . . .
#    2 X . . . O
#    1 O . . . X
#      A B C D E
kalpa-variant stoical board=square:5x3
kalpa-setup black A2 E1 white A1 E2
play b B1
play w pass
play b C3
play w D1
10 kalpa-captured
#? [E1]

# Snapback has to wait.
#    4 . . . . .
#    3 X X X . .
#    2 O O O X .
#    1 . . O X .
#      A B C D E
kalpa-variant stoical board=square:5x4
kalpa-setup black A3 B3 C3 D1 D2 white A2 B2 C1 C2
play b B1
play w A1
11 is_legal b B1
#? [0]

# With recapture=stoical_larger, a larger capture need not wait.
#    4 . . . . .
#    3 X X X . .
#    2 O O O X .
#    1 . . O X .
#      A B C D E
kalpa-variant stoical board=square:5x4 recapture=stoical_larger
kalpa-setup black A3 B3 C3 D1 D2 white A2 B2 C1 C2
play b B1
play w A1
12 is_legal b B1
#? [1]
