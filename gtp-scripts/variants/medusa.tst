# Medusa: a turn is a placement, then jumps, then a closing pass. Captured stones change colour. In
# the diagrams # is a hole.

# The captured stone turns black; the turn is still open.
#      O X . .     D1 to G1
#     . # . # .    C2 to G2
#    . . . . . .   B3 to G3
#   . # . # . # .  A4 to G4
#    . . . . . .   A5 to F5
#     . # . # .    A6 to E6
#      . . . .     A7 to D7
kalpa-variant medusa board=medusa:4
kalpa-setup black E1 white D1
play b C2
1 kalpa-captured
#? [D1]
2 list_stones black
#? [((C2|D1|E1)\s*){3}]
3 list_stones white
#? []
4 kalpa-to_move
#? [black]
5 is_legal b D1-F1
#? [1]
6 is_legal b G1
#? [0]

# Suicide is legal and turns the stone white.
#      . O . .     D1 to G1
#     O # . # .    C2 to G2
#    . . . . . .   B3 to G3
#   . # . # . # .  A4 to G4
#    . . . . . .   A5 to F5
#     . # . # .    A6 to E6
#      . . . .     A7 to D7
kalpa-variant medusa board=medusa:4
kalpa-setup white E1 C2
play b D1
7 kalpa-captured
#? [D1]
8 list_stones black
#? []
9 list_stones white
#? [((C2|D1|E1)\s*){3}]

# A jump needs a friendly stone to cross and cannot land on or cross a hole.
#      X X . .     D1 to G1
#     . # . # .    C2 to G2
#    . X . . . .   B3 to G3
#   . # . # . # .  A4 to G4
#    . . . . . .   A5 to F5
#     . # . # .    A6 to E6
#      . . . .     A7 to D7
kalpa-variant medusa board=medusa:4
kalpa-setup black D1 E1 C3
10 is_legal b D1-F1
#? [1]
11 is_legal b C3-D3
#? [0]
12 is_legal b E1-F1
#? [0]
13 is_legal b C3-E1
#? [0]
14 is_legal b D1-G1
#? [0]

# The moved group is spent, the other is not, and it is too late to place.
#      X X . .     D1 to G1
#     . # . # .    C2 to G2
#    . . . . . .   B3 to G3
#   . # . # . # .  A4 to G4
#    X X . . . .   A5 to F5
#     . # . # .    A6 to E6
#      . . . .     A7 to D7
kalpa-variant medusa board=medusa:4
kalpa-setup black D1 E1 A5 B5
play b D1-F1
15 is_legal b A5-C5
#? [1]
16 is_legal b pass
#? [1]
17 is_legal b E1-G1
#? [0]
18 is_legal b C3
#? [0]

# The ring round hole D4 needs no liberty.
#      . . . .     D1 to G1
#     . # X # .    C2 to G2
#    . X O O . .   B3 to G3
#   . # O # O # .  A4 to G4
#    . X O O X .   A5 to F5
#     . # X # .    A6 to E6
#      . . . .     A7 to D7
kalpa-variant medusa board=medusa:4
kalpa-setup black B5 C3 C6 E2 E5 white E4 C4 D5 D3 E3 C5
play b F3
19 kalpa-captured
#? []

# C2 takes D1, the merged group has no liberty, and all three stones end up white.
#      O X O .     D1 to G1
#     . # O # .    C2 to G2
#    O O . . . .   B3 to G3
#   . # . # . # .  A4 to G4
#    . . . . . .   A5 to F5
#     . # . # .    A6 to E6
#      . . . .     A7 to D7
kalpa-variant medusa board=medusa:4
kalpa-setup black E1 white D1 F1 E2 C3 B3
play b C2
20 kalpa-captured
#? [((C2|E1)\s*){2}]
21 list_stones black
#? []
22 list_stones white
#? [((B3|C2|C3|D1|E1|E2|F1)\s*){7}]

# The marker starts 3 towards White. Each player has two turns without a placement, so it ends
# there.
kalpa-variant medusa board=medusa:4
play b D1
play b pass
play w G4
play w pass
play b E1
play b pass
play w pass
play b D1-F1
play b pass
play w pass
play b pass
23 kalpa-count
#? [black 2 white 4]
24 kalpa-result
#? [white]

# Jumping back would repeat the position.
#      X X . .     D1 to G1
#     . # . # .    C2 to G2
#    . . . . . .   B3 to G3
#   . # . # . # .  A4 to G4
#    . . . . . .   A5 to F5
#     . # . # .    A6 to E6
#      . . . .     A7 to D7
kalpa-variant medusa board=medusa:4
kalpa-setup black D1 E1
play b D1-F1
play b pass
play w pass
25 is_legal b F1-D1
#? [0]
26 is_legal b E1-G1
#? [1]
