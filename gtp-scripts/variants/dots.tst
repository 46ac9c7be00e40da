# Dots: close a loop round enemy dots. Loops may run diagonally, and nothing is removed.

# Diagonal links close the loop.
#    7 . . . . . . .
#    6 . . . . . . .
#    5 . . . X . . .
#    4 . . X O X . .
#    3 . . . . . . .
#    2 . . . . . . .
#    1 . . . . . . .
#      A B C D E F G
kalpa-variant dots board=square:7
kalpa-setup black C4 D5 E4 white D4
play b D3
1 kalpa-captured
#? [D4]
2 kalpa-count
#? [black 1 white 0]
3 is_legal w pass
#? [0]

# An edge dot is never enclosed.
#    7 . . . . . . .
#    6 . . . . . . .
#    5 . . . . . . .
#    4 . . . . . . .
#    3 . . . . . . .
#    2 X . . . . . .
#    1 O . . . . . .
#      A B C D E F G
kalpa-variant dots board=square:7
kalpa-setup black A2 white A1
play b B1
4 kalpa-captured
#? []
5 kalpa-count
#? [black 0 white 0]

# A liberty does not help, and the enclosed empty point is closed to both.
#    7 . . . . . . .
#    6 . . . . . . .
#    5 . . X X . . .
#    4 . X O . X . .
#    3 . . . X . . .
#    2 . . . . . . .
#    1 . . . . . . .
#      A B C D E F G
kalpa-variant dots board=square:7
kalpa-setup black B4 C5 D5 E4 D3 white C4
play b C3
6 kalpa-captured
#? [C4]
7 is_legal w D4
#? [0]
8 kalpa-count
#? [black 1 white 0]

# Playing into an empty loop is legal and loses the dot.
#    7 . . . . . . .
#    6 . . . . . . .
#    5 . . . X . . .
#    4 . . X . X . .
#    3 . . . X . . .
#    2 . . . . . . .
#    1 . . . . . . .
#      A B C D E F G
kalpa-variant dots board=square:7
kalpa-setup black C4 D5 E4 D3 to_move white
play w D4
9 kalpa-captured
#? [D4]
10 kalpa-count
#? [black 1 white 0]
11 kalpa-to_move
#? [black]

# The outer loop takes four dots and frees D4.
#    7 . . . . . . .
#    6 . . . O . . .
#    5 . . O X O . .
#    4 . O X O X O .
#    3 . . O . O . .
#    2 . . . . . . .
#    1 . . . . . . .
#      A B C D E F G
kalpa-variant dots board=square:7
kalpa-setup black C4 D5 E4 white D4 B4 C5 D6 E5 F4 E3 C3
play b D3
play w D2
12 kalpa-captured
#? [((C4|D3|D5|E4)\s*){4}]
13 kalpa-count
#? [black 0 white 4]
