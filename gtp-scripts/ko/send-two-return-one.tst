# Sending two and returning one: a cycle of three moves, which brings a position back with the other
# player to move. May Black play B1?

#    5 . . . . .
#    4 . . . . .
#    3 . . . . .
#    2 O O X . .
#    1 . X . X .
#      A B C D E
kalpa-variant go board=square:5 ko=none
kalpa-setup black B1 C2 D1 white A2 B2 to_move white
play w E5
play b A1     # sends two stones
play w C1     # takes them

# Simple ko looks back only one move.
kalpa-rule ko simple
1 is_legal b B1
#? [1]

# So does strict simple ko.
kalpa-rule ko simple_strict
2 is_legal b B1
#? [1]

# Positional superko does not care whose turn it is.
kalpa-rule ko positional
3 is_legal b B1
#? [0]

# Situational superko does: Black was to move then, and White would be now.
kalpa-rule ko situational
4 is_legal b B1
#? [1]

# Natural situational superko agrees.
kalpa-rule ko natural_situational
5 is_legal b B1
#? [1]
