# Natural situational superko, first example, after the Sensei's Library page of that name (the
# position is rebuilt). May White retake at A5? The position it would make stood twice before: after
# Black's play at E2, and after White's pass.

#    5 O . O . O
#    4 X O O O .
#    3 X X X O O
#    2 . X X X .
#    1 X . X . .
#      A B C D E
kalpa-variant go board=square:5 ko=none
kalpa-setup black A1 A3 A4 B2 B3 C1 C2 C3 D2 white A5 B4 C4 C5 D3 D4 E3 E5
play b E2     # the last useful point
play w pass   # White forgets the corner
play b B5     # takes the ko

# Simple ko: this is the position of just before the last move.
kalpa-rule ko simple
1 is_legal w A5
#? [0]

# Strict simple ko: the same, as no pass came between.
kalpa-rule ko simple_strict
2 is_legal w A5
#? [0]

# Positional superko: the position has stood before, and that is enough.
kalpa-rule ko positional
3 is_legal w A5
#? [0]

# Situational superko: it has stood with Black to move, after White's pass.
kalpa-rule ko situational
4 is_legal w A5
#? [0]

# Natural situational superko: White made it only with a pass, never with a play.
kalpa-rule ko natural_situational
5 is_legal w A5
#? [1]

# The British rules add simple ko to natural situational superko, and so forbid the retake.
kalpa-rule recapture simple
6 is_legal w A5
#? [0]

# Without that addition the retake really captures, and Black, who made the next position with a
# play, may not take back.
kalpa-rule recapture free
play w A5
7 kalpa-captured
#? [B5]
8 is_legal b B5
#? [0]
