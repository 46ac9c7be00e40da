# Natural situational superko, second example, after the Sensei's Library page of that name (the
# position is rebuilt). This time White put the stone on A5 with a play. May White retake there
# after both have passed? The game needs three passes to end, so that it can go on.

#    5 . . O . O
#    4 X O O O .
#    3 X X X O O
#    2 . X X X .
#    1 X . X . .
#      A B C D E
kalpa-variant go board=square:5 ko=none passes_to_end=3
kalpa-setup black A1 A3 A4 B2 B3 C1 C2 C3 D2 white B4 C4 C5 D3 D4 E3 E5
play b E2     # the last useful point
play w A5     # a needless sacrifice
play b B5     # takes the ko
play w pass
play b pass

# Simple ko: a pass has lifted the ban.
kalpa-rule ko simple
1 is_legal w A5
#? [1]

# Strict simple ko: passes lift nothing, and B5 is still the latest play.
kalpa-rule ko simple_strict
2 is_legal w A5
#? [0]

# Positional superko: the position stood after move 2.
kalpa-rule ko positional
3 is_legal w A5
#? [0]

# Situational superko: it stood after White's own move.
kalpa-rule ko situational
4 is_legal w A5
#? [0]

# Natural situational superko: and that move was a play, so here the two situational rules agree.
kalpa-rule ko natural_situational
5 is_legal w A5
#? [0]
