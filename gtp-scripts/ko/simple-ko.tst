# A plain ko. Every rule forbids the immediate retake at A5, and every rule allows it after an
# exchange elsewhere.

#    5 . . O . O
#    4 X O O O .
#    3 X X X O O
#    2 . X X X .
#    1 X . X . .
#      A B C D E
kalpa-variant go board=square:5 ko=none
kalpa-setup black A1 A3 A4 B2 B3 C1 C2 C3 D2 white B4 C4 C5 D3 D4 E3 E5
play b E2
play w A5
play b B5     # takes the ko

# Simple ko.
kalpa-rule ko simple
1 is_legal w A5
#? [0]

# Strict simple ko.
kalpa-rule ko simple_strict
2 is_legal w A5
#? [0]

# Positional superko.
kalpa-rule ko positional
3 is_legal w A5
#? [0]

# Situational superko.
kalpa-rule ko situational
4 is_legal w A5
#? [0]

# Natural situational superko: White made the position with a play.
kalpa-rule ko natural_situational
5 is_legal w A5
#? [0]

# Trying it fails with the standard text.
6 play w A5
#? [?illegal move]

# After a threat and its answer the whole board is new.
play w E1
play b D1
kalpa-rule ko simple
7 is_legal w A5
#? [1]
kalpa-rule ko simple_strict
8 is_legal w A5
#? [1]
kalpa-rule ko positional
9 is_legal w A5
#? [1]
kalpa-rule ko situational
10 is_legal w A5
#? [1]
kalpa-rule ko natural_situational
11 is_legal w A5
#? [1]

# Taking the two moves back restores the ban.
undo
undo
12 is_legal w A5
#? [0]
