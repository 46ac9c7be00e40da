# Sekis on the board, and their matrices in the game Nil.
# The expected answers are model-labelled.

# Two eyeless groups and two dame.
#
#    4 . O X . O X .
#    3 O O X . O X X
#    2 . O X X O X .
#    1 O O O O X X X
#      A B C D E F G
kalpa-variant japanese board=square:7x4 komi=0
kalpa-setup black C4 F4 C3 F3 G3 C2 D2 F2 E1 F1 G1 white B4 E4 A3 B3 E3 B2 E2 A1 B1 C1 D1
10 kalpa-wagc C4
#? [alive-in-seki proved]
20 kalpa-seki
#? [complete_seki matrix=2 black_eyes=0 white_eyes=0 black=C4 white=E4 eyes=none dame=D4,D3]
30 kalpa-nil 2
#? [complete_seki black_first=draw white_first=draw]
40 final_status_list dead
#? []

# With a third dame the seki is incomplete.
#
#    5 . O X . O X .
#    4 O O X . O X X
#    3 . O X . O X .
#    2 O O X X O X X
#    1 O O O O X X X
#      A B C D E F G
kalpa-variant japanese board=square:7x5 komi=0
kalpa-setup black C5 F5 C4 F4 G4 C3 F3 C2 D2 F2 G2 E1 F1 G1 white B5 E5 A4 B4 E4 B3 E3 A2 B2 E2 A1 B1 C1 D1
50 kalpa-seki
#? [incomplete_seki matrix=3 .*]

# One eye each. The eyes are not territory, but they are area.
#
#    6 . X . O O .
#    5 X X X O O O
#    4 O O O X X X
#    3 . O O X X .
#    2 O O O X X X
#    1 . O O X X .
#      A B C D E F
kalpa-variant japanese board=square:6 komi=0
kalpa-setup black B6 A5 B5 C5 D4 E4 F4 D3 E3 D2 E2 F2 D1 E1 white D6 E6 D5 E5 F5 A4 B4 C4 B3 C3 A2 B2 C2 B1 C1
60 kalpa-seki
#? [complete_seki matrix=1 black_eyes=1 white_eyes=1 black=B6 white=D6 eyes=A6,F6 dame=C6]
70 kalpa-territory black
#? [F3 F1]
kalpa-rule scoring area
80 kalpa-count
#? [black 16 white 17]
kalpa-rule tax none
90 kalpa-count
#? [black 17 white 18]
kalpa-rule tax all
100 kalpa-count
#? [black 14 white 15]

# Four groups in a ring.
#
#    4 X . O O
#    3 X X O .
#    2 . O X X
#    1 O O . X
#      A B C D
kalpa-variant japanese board=square:4 komi=0
kalpa-setup black A4 A3 B3 C2 D2 D1 white C4 D4 C3 B2 A1 B1
110 kalpa-seki
#? [complete_seki matrix=1,1/1,1 black_eyes=0,0 white_eyes=0,0 black=A4/C2 white=C4/B2 .*]
120 final_score
#? [0]

# Double ko. The ko stones stay on the board.
#
#    5 X X . X X
#    4 X X X X X
#    3 . X X X O
#    2 X O O O .
#    1 O O . O O
#      A B C D E
kalpa-variant japanese board=square:5 komi=0
kalpa-setup black A5 B5 D5 E5 A4 B4 C4 D4 E4 B3 C3 D3 A2 white E3 B2 C2 D2 A1 B1 D1 E1
130 kalpa-life A5
#? [uncapturable proved]
140 kalpa-life B2
#? [uncapturable proved]
150 final_status_list dead
#? []
160 final_score
#? [0]

# The matrix of bent four is a complete seki, but White gives up stones to take more.
#
#    7 O O O . X O .
#    6 . X X X X O O
#    5 X X O O O O .
#    4 O O O O O O O
#    3 X X X X X X X
#    2 . X . X X X X
#    1 X X X X X X X
#      A B C D E F G
kalpa-variant japanese board=square:7 komi=0
kalpa-setup black E7 B6 C6 D6 E6 A5 B5 A3 B3 C3 D3 E3 F3 G3 B2 D2 E2 F2 G2 A1 B1 C1 D1 E1 F1 G1 white A7 B7 C7 F7 F6 G6 C5 D5 E5 F5 A4 B4 C4 D4 E4 F4 G4
170 kalpa-seki
#? [not_seki matrix=2 .* matrix_says=complete_seki because=exchange white_play=A6 white_gains=4]

# White's three stones stand between two groups with one eye each. E7 is a false eye, so the upper group is not safe
# without them, and no proof may take it to be.
#
#    7 O O O X . X .
#    6 O X X . X O O
#    5 O X X X X O .
#    4 O O O O O X X
#    3 . O X X X X .
#    2 O O O O O X X
#    1 . O . O O O O
#      A B C D E F G
kalpa-variant japanese board=square:7 komi=0
kalpa-setup black D7 F7 B6 C6 E6 B5 C5 D5 E5 F4 G4 C3 D3 E3 F3 F2 G2 white A7 B7 C7 A6 F6 G6 A5 F5 A4 B4 C4 D4 E4 B3 A2 B2 C2 D2 E2 B1 D1 E1 F1 G1
180 final_status_list dead
#? []
190 kalpa-life F6
#? [uncapturable .*]
