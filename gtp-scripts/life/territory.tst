# Territory, given the dead stones.
# The expected answers are model-labelled.

# Ordinary dame count as filled. Read strictly, they put both groups in seki.
#
#    3 . X . . O .
#    2 X X . . O O
#    1 . X . . O .
#      A B C D E F
kalpa-variant japanese board=square:6x3 komi=0
kalpa-setup black B3 A2 B2 B1 white E3 E2 F2 E1
10 kalpa-count
#? [black 2 white 2]
20 kalpa-strict_count
#? [black 0 white 0]

# Once E1 is filled Black has to connect at B1, so B1 is not territory.
#
#    6 . X X X O .
#    5 X X X X O O
#    4 . X X X O .
#    3 X X X X O O
#    2 X X O O O O
#    1 X . X X . O
#      A B C D E F
kalpa-variant japanese board=square:6 komi=0
kalpa-setup black B6 C6 D6 A5 B5 C5 D5 B4 C4 D4 A3 B3 C3 D3 A2 B2 A1 C1 D1 white E6 E5 F5 E4 E3 F3 C2 D2 E2 F2 F1
30 kalpa-territory black
#? [A6 A4]

# A dead stone is a prisoner, and its point is territory. Left alive, it spoils the area.
#
#    5 . . X O .
#    4 . . X O .
#    3 O . X O .
#    2 . . X O .
#    1 . . X O .
#      A B C D E
kalpa-variant japanese board=square:5 komi=0
kalpa-setup black C5 C4 C3 C2 C1 white D5 D4 A3 D3 D2 D1
40 kalpa-count A3
#? [black 11 white 5]
50 kalpa-territory black
#? []

# White can join B1 or D1 to the rest across a dame, but not both, and so has to connect at C1.
#
#    5 . O . O X .
#    4 O O O O X X
#    3 X O O O X .
#    2 X . O . X X
#    1 X O . O X .
#      A B C D E F
kalpa-variant japanese board=square:6x5 komi=0
kalpa-setup black E5 E4 F4 A3 E3 A2 E2 F2 A1 E1 white B5 D5 A4 B4 C4 D4 B3 C3 D3 C2 B1 D1
60 kalpa-territory white
#? [A5 C5]

# Once E7 is filled, Black threatens the atari at D4, so White needs a stone there.
#
#    8 . X X X X
#    7 X X X O .
#    6 . X O O O
#    5 X X X O .
#    4 . X O . .
#    3 X X O . .
#    2 . X O O O
#    1 X X O . O
#      A B C D E
kalpa-variant japanese board=square:5x8 komi=0
kalpa-setup black B8 C8 D8 E8 A7 B7 C7 B6 A5 B5 C5 B4 A3 B3 B2 A1 B1 white D7 C6 D6 E6 D5 C4 C3 C2 D2 E2 C1 E1
70 kalpa-territory white
#? [E5 E4 D3 E3 D1]

# With no dame left to fill, the players have agreed to leave the same weakness, and it costs nothing.
play b E7
80 kalpa-territory white
#? [E5 D4 E4 D3 E3 D1]
