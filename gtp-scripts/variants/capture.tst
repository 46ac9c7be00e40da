# Variants that change what a capture is.

# Simultaneous capture: a capturer that has a liberty stays.
#    3 . . .
#    2 X . .
#    1 O . .
#      A B C
kalpa-variant simultaneous board=square:3
kalpa-setup black A2 white A1
play b B1
1 kalpa-captured
#? [A1]

# One that has none goes too: A1 takes B1 and loses its own chain.
#    4 . . . . .
#    3 X X X . .
#    2 O O O X .
#    1 . . O X .
#      A B C D E
kalpa-variant simultaneous board=square:5x4
kalpa-setup black A3 B3 C3 D1 D2 white A2 B2 C1 C2
play b B1
play w A1
2 kalpa-captured
#? [((A1|A2|B1|B2|C1|C2)\s*){6}]

# Suicide without a capture stays illegal.
#    3 O O .
#    2 X O .
#    1 . O .
#      A B C
kalpa-variant simultaneous board=square:3
kalpa-setup black A2 white A3 B1 B2 B3
3 is_legal b A1
#? [0]

# One-eyed Go: a stone needs a liberty before it captures, so one eye is life.
#    3 X X .
#    2 O O X
#    1 . O X
#      A B C
kalpa-variant one_eyed board=square:3
kalpa-setup black A3 B3 C1 C2 white A2 B1 B2
4 is_legal b A1
#? [0]

# Captures from outside work as usual.
#    3 . . .
#    2 X . .
#    1 O . .
#      A B C
kalpa-variant one_eyed board=square:3
kalpa-setup black A2 white A1
play b B1
5 kalpa-captured
#? [A1]

# Capture in atari: a chain with one liberty left is taken.
kalpa-variant capture_in_atari board=square:3
play b A1
play w A2
6 kalpa-captured
#? [A1]

# So self-atari is suicide.
kalpa-variant capture_in_atari board=square:3
play b B1
7 is_legal w A1
#? [0]
8 is_legal w C1
#? [0]
9 is_legal w B2
#? [1]
