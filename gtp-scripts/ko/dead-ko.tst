# A white group with one eye hangs on a ko. White passes, Black takes. May White retake at D5 at
# once?

#    5 . O . O X
#    4 O O O X X
#    3 X X X X .
#    2 . . . . .
#    1 . . . . .
#      A B C D E
kalpa-variant go board=square:5 ko=none
kalpa-setup black A3 B3 C3 D3 D4 E4 E5 white A4 B4 B5 C4 D5
play b C1
play w pass
play b C5     # takes the ko

# Simple ko: no, so the group dies.
kalpa-rule ko simple
1 is_legal w D5
#? [0]

# Strict simple ko: no.
kalpa-rule ko simple_strict
2 is_legal w D5
#? [0]

# Positional superko: no.
kalpa-rule ko positional
3 is_legal w D5
#? [0]

# Situational superko: no.
kalpa-rule ko situational
4 is_legal w D5
#? [0]

# Natural situational superko: yes, because White made the position with a pass.
kalpa-rule ko natural_situational
5 is_legal w D5
#? [1]

# The trick works again after every black move elsewhere, so the group cannot be taken while White
# keeps passing.
#    5 . O . O X
#    4 O O O X X
#    3 X X X X .
#    2 . . . . .
#    1 . . . . .
#      A B C D E
kalpa-variant go board=square:5 ko=natural_situational
kalpa-setup black A3 B3 C3 D3 D4 E4 E5 white A4 B4 B5 C4 D5
play b C1
play w pass
play b C5
play w D5
play b B1
play w pass
play b C5
play w D5
6 kalpa-captured
#? [C5]
7 is_legal b C5
#? [0]
8 is_legal b A5
#? [0]
