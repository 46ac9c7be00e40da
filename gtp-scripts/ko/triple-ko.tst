# Triple ko: a cycle of six captures. May White close it at B1?

#    5 X O . O O
#    4 X X O O O
#    3 X . X O .
#    2 X X O O O
#    1 X O . O O
#      A B C D E
kalpa-variant go board=square:5 ko=none
kalpa-setup black A1 A2 A3 A4 A5 B2 B4 C3 white B1 B5 C2 C4 D1 D2 D3 D4 D5 E1 E2 E4 E5 to_move white
play w E3
play b C5     # the first capture of the cycle
play w B3
play b C1
play w B5
play b C3

# Simple ko lets the cycle run for ever.
kalpa-rule ko simple
1 is_legal w B1
#? [1]

# So does strict simple ko.
kalpa-rule ko simple_strict
2 is_legal w B1
#? [1]

# Every superko rule stops it.
kalpa-rule ko positional
3 is_legal w B1
#? [0]

# Black would be to move, as after move 1.
kalpa-rule ko situational
4 is_legal w B1
#? [0]

# White made that position with a play.
kalpa-rule ko natural_situational
5 is_legal w B1
#? [0]

# The traditional rule allows the move, and voids the game.
kalpa-rule ko simple
kalpa-rule cycle no_result
play w B1
6 kalpa-result
#? [no_result]
