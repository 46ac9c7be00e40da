# Gonnect and HexGonnect: capture as in Go, never pass, and win by connecting sides.

# Black may connect left to right.
kalpa-variant gonnect board=square:3
play b A2
play w A1
play b B2
play w B3
play b C2
1 kalpa-result
#? [black]

# White may use the same pair of sides.
#    3 . X .
#    2 O O .
#    1 . X .
#      A B C
kalpa-variant gonnect board=square:3
kalpa-setup black B1 B3 white A2 B2 to_move white
play w C2
2 kalpa-result
#? [white]

# White may swap but not pass.
kalpa-variant gonnect board=square:3
play b B2
3 is_legal w swap
#? [1]
4 is_legal w pass
#? [0]

# Every white play is suicide, so White has lost.
#    3 . X .
#    2 X . X
#    1 . X .
#      A B C
kalpa-variant gonnect board=square:3
kalpa-setup black A2 B1 B3 C2 to_move white
5 kalpa-result
#? [black]

# On the hex board two opposite sides do not win.
#     . X .    C1 to E1
#    . . X .   B2 to E2
#   . . X . .  A3 to E3
#    . X . .   A4 to D4
#     . . .    A5 to C5
kalpa-variant hexgonnect board=hex:3
kalpa-setup black D1 D2 C3 B4
play b B5
6 kalpa-result
#? [ongoing]

# With goal=opposite_sides they do.
#     . X .    C1 to E1
#    . . X .   B2 to E2
#   . . X . .  A3 to E3
#    . X . .   A4 to D4
#     . . .    A5 to C5
kalpa-variant hexgonnect board=hex:3 goal=opposite_sides
kalpa-setup black D1 D2 C3 B4
play b B5
7 kalpa-result
#? [black]

# Three alternate sides win.
#     . X .    C1 to E1
#    . . X .   B2 to E2
#   . X X . .  A3 to E3
#    X . X .   A4 to D4
#     . . .    A5 to C5
kalpa-variant hexgonnect board=hex:3
kalpa-setup black D1 D2 C3 B3 A4 C4
play b D4
8 kalpa-result
#? [black]
