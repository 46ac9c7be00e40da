# What is left to do before a pass.
# The expected answers are model-labelled.

# An open ko.
#
#    5 X X . X O
#    4 . X X O O
#    3 X X X O .
#    2 . X O O O
#    1 X X O O .
#      A B C D E
kalpa-variant japanese board=square:5 komi=0
kalpa-setup black A5 B5 D5 B4 C4 A3 B3 C3 B2 A1 B1 white E5 D4 E4 D3 C2 D2 E2 C1 D1
10 kalpa-pass_check black
#? [premature\nko C5 D5 by=either move=C5 proved]

# A dame, and the defence that filling it calls for.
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
20 kalpa-pass_check black
#? [premature\ndame E1 .*\nteire B1 by=black move=B1 proved]

# A complete seki leaves nothing to do.
#
#    4 . O X . O X .
#    3 O O X . O X X
#    2 . O X X O X .
#    1 O O O O X X X
#      A B C D E F G
kalpa-variant japanese board=square:7x4 komi=0
kalpa-setup black C4 F4 C3 F3 G3 C2 D2 F2 E1 F1 G1 white B4 E4 A3 B3 E3 B2 E2 A1 B1 C1 D1
30 kalpa-pass_check white
#? [clear]

# An incomplete one does.
#
#    5 . O X . O X .
#    4 O O X . O X X
#    3 . O X . O X .
#    2 O O X X O X X
#    1 O O O O X X X
#      A B C D E F G
kalpa-variant japanese board=square:7x5 komi=0
kalpa-setup black C5 F5 C4 F4 G4 C3 F3 C2 D2 F2 G2 E1 F1 G1 white B5 E5 A4 B4 E4 B3 E3 A2 B2 E2 A1 B1 C1 D1
40 kalpa-pass_check white
#? [premature(\nseki-dame D. by=either move=D. proved){3}]

# Whoever plays B3 decides the corner.
#
#    3 . . . X O . .
#    2 X X X X O O O
#    1 O O O O O . O
#      A B C D E F G
kalpa-variant japanese board=square:7x3 komi=0
kalpa-setup black D3 A2 B2 C2 D2 white E3 E2 F2 G2 A1 B1 C1 D1 E1 G1
50 kalpa-pass_check black
#? [premature\nunsettled A2 B2 C2 D2 D3 by=either move=B3 proved]

# Black can take two stones inside the seki, and White then has to do the same.
#
#    4 . O O X . O . X X
#    3 X X X X O O O O O
#    2 O O O O X X X X X
#    1 . O . O X . X . X
#      A B C D E F G H J
kalpa-variant japanese board=square:9x4 komi=0
kalpa-setup black D4 H4 J4 A3 B3 C3 D3 E2 F2 G2 H2 J2 E1 G1 J1 white B4 C4 F4 E3 F3 G3 H3 J3 A2 B2 C2 D2 B1 D1
60 kalpa-pass_check black
#? [premature\nseki-capture B4 C4 by=black move=A4 proved\nseki-answer G4 by=white move=G4 proved]

# Two eyes in a corner do not hold the rest of the board.
#
#    9 . X . X . . . . .
#    8 X X X X . . . . .
#    7 . . . . . . . . .
#    6 . . . . . . . . .
#    5 . . . . . . . . .
#    4 . . . . . . . . .
#    3 . . . . . . . . .
#    2 . . . . . . . . .
#    1 . . . . . . . . .
#      A B C D E F G H J
kalpa-variant japanese board=square:9 komi=0
kalpa-setup black B9 D9 A8 B8 C8 D8 white 
70 kalpa-pass_check black
#? [premature\ninvasion .* by=black move=.. estimated]

# A capturable-2 stone needs no defence.
#
#    7 X O . . X O .
#    6 . X X X X O O
#    5 X X O O O O .
#    4 O O O O O O O
#    3 X X X X X X X
#    2 . X . X X X X
#    1 X X X X X X X
#      A B C D E F G
kalpa-variant japanese board=square:7 komi=0
kalpa-setup black A7 E7 B6 C6 D6 E6 A5 B5 A3 B3 C3 D3 E3 F3 G3 B2 D2 E2 F2 G2 A1 B1 C1 D1 E1 F1 G1 white B7 F7 F6 G6 C5 D5 E5 F5 A4 B4 C4 D4 E4 F4 G4
80 kalpa-pass_check black
#? [clear]

# A race that looks like a seki. White wins it unless Black takes the outside liberty.
#
#    5 . O X . O X . X .
#    4 O O X . O X X X X
#    3 . O X O O O . X X
#    2 O O X X O X X X X
#    1 O O O O X X X X X
#      A B C D E F G H J
kalpa-variant japanese board=square:9x5 komi=0
kalpa-setup black C5 F5 H5 C4 F4 G4 H4 J4 C3 H3 J3 C2 D2 F2 G2 H2 J2 E1 F1 G1 H1 J1 white B5 E5 A4 B4 E4 B3 D3 E3 F3 A2 B2 E2 A1 B1 C1 D1
90 kalpa-pass_check black
#? [premature\nunsettled C2 C3 C4 C5 D2 by=either move=G3 proved]
91 kalpa-pass_check white
#? [premature\nunsettled C2 C3 C4 C5 D2 by=either move=D[45] proved]

# White can take two stones and keep one of its own where they stood, although Black keeps one there too.
#
#    4 . X . X O . O
#    3 X X X X O O O
#    2 X X O O O . O
#    1 X . X X O O O
#      A B C D E F G
kalpa-variant japanese board=square:7x4 komi=0
kalpa-setup black B4 D4 A3 B3 C3 D3 A2 B2 A1 C1 D1 white E4 G4 E3 F3 G3 C2 D2 E2 G2 E1 F1 G1
100 kalpa-pass_check black
#? [premature\nteire B1 by=black move=B1 .*]

# Two kos of opposite colours, between groups that live without them.
#
#    5 X X . X O O O
#    4 X X X O O . O
#    3 . X X O O O O
#    2 X X X O O . O
#    1 . X O . O O O
#      A B C D E F G
kalpa-variant japanese board=square:7x5 komi=0
kalpa-setup black A5 B5 D5 A4 B4 C4 B3 C3 A2 B2 C2 B1 white E5 F5 G5 D4 E4 G4 D3 E3 F3 G3 D2 E2 G2 C1 E1 F1 G1
110 kalpa-pass_check black
#? [premature\nko C1 D1 by=either move=D1 proved\nko C5 D5 by=either move=C5 proved]

# The same two kos hold a seki together, and are left open.
#
#    5 X X . X X
#    4 X X X X X
#    3 . X X X O
#    2 X O O O .
#    1 O O . O O
#      A B C D E
kalpa-variant japanese board=square:5x5 komi=0
kalpa-setup black A5 B5 D5 E5 A4 B4 C4 D4 E4 B3 C3 D3 A2 white E3 B2 C2 D2 A1 B1 D1 E1
120 kalpa-pass_check black
#? [clear]

# White can push into the territory by taking the stone that closes it.
#
#    5 . X . X X O . O
#    4 X X X X X O O O
#    3 . . . . X O . O
#    2 . . . X X O O O
#    1 . . X O O O O O
#      A B C D E F G H
kalpa-variant japanese board=square:8x5 komi=0
kalpa-setup black B5 D5 E5 A4 B4 C4 D4 E4 E3 D2 E2 C1 white F5 H5 F4 G4 H4 F3 H3 F2 G2 H2 D1 E1 F1 G1 H1
130 kalpa-pass_check black
#? [premature\nscore-loss .* by=black move=C2 proved]

# No ko stands yet, but White can throw in at C1 and fight one for D1.
#
#    6 . O X . X O . O
#    5 O O X X X O O O
#    4 . O X . X O . O
#    3 O O X X X O O O
#    2 O O X O O O O O
#    1 O . . X . O O O
#      A B C D E F G H
kalpa-variant japanese board=square:8x6 komi=0
kalpa-setup black C6 E6 C5 D5 E5 C4 E4 C3 D3 E3 C2 D1 white B6 F6 H6 A5 B5 F5 G5 H5 B4 F4 H4 A3 B3 F3 G3 H3 A2 B2 D2 E2 F2 G2 H2 A1 F1 G1 H1
140 kalpa-pass_check black
#? [premature\nko B1 C1 by=black move=C1 estimated.*]

# With D2 its own, Black has nothing to lose by that ko.
kalpa-setup black C6 E6 C5 D5 E5 C4 E4 C3 D3 E3 C2 D2 D1 white B6 F6 H6 A5 B5 F5 G5 H5 B4 F4 H4 A3 B3 F3 G3 H3 A2 B2 E2 F2 G2 H2 A1 F1 G1 H1
141 kalpa-pass_check black
#? [!.*\nko .*]
