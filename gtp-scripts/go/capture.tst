# Capturing and counting in ordinary Go.

# A corner stone has two liberties.
#    5 . . . . .
#    4 . . . . .
#    3 . . . . .
#    2 X . . . .
#    1 O . . . .
#      A B C D E
kalpa-variant go board=square:5
kalpa-setup black A2 white A1
play b B1
1 kalpa-captured
#? [A1]

# One stone takes two chains. It has no liberty until they are gone.
#    5 . . . . .
#    4 . . . . .
#    3 . . . . .
#    2 . X O X .
#    1 X O . O X
#      A B C D E
kalpa-variant go board=square:5
kalpa-setup black A1 B2 D2 E1 white B1 D1 C2
play b C1
2 kalpa-captured
#? [((B1|D1)\s*){2}]

# Snapback is no ko: Black gives one stone and takes five.
#    4 . . . . .
#    3 X X X . .
#    2 O O O X .
#    1 . . O X .
#      A B C D E
kalpa-variant go board=square:5x4
kalpa-setup black A3 B3 C3 D1 D2 white A2 B2 C1 C2
play b B1
play w A1
play b B1
3 kalpa-captured
#? [((A1|A2|B2|C1|C2)\s*){5}]

# Area scoring counts stones and the regions that touch one colour. Column C touches both.
#    2 . X . O
#    1 . X . O
#      A B C D
kalpa-variant go board=square:4x2 komi=0.5
kalpa-setup black B1 B2 white D1 D2
play b pass
play w pass
4 kalpa-count
#? [black 4 white 2\.5]
5 kalpa-result
#? [black]
