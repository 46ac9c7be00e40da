# Anchor: nothing is captured in play. At the count, a chain lives only if it touches two sides, and
# not just the two that meet at an opponent's corner.

# C1 is a home corner and lives; E1 is not, and is a prisoner.
#     X . X    C1 to E1
#    . . . .   B2 to E2
#   . . . . .  A3 to E3
#    . . . .   A4 to D4
#     . . .    A5 to C5
kalpa-variant anchor board=hex:3
kalpa-setup black C1 E1
play b pass
play w pass
1 kalpa-count
#? [black 18 white 1]
2 kalpa-result
#? [black]

# Nothing is captured during play.
#     O X .    C1 to E1
#    . X . .   B2 to E2
#   . . . . .  A3 to E3
#    . . . .   A4 to D4
#     . . .    A5 to C5
kalpa-variant anchor board=hex:3
kalpa-setup black D1 C2 white C1
play b B2
3 kalpa-captured
#? []
4 is_legal w C3
#? [1]

# Black's arc cuts off an away corner and is dead.
#     . X .    C1 to E1
#    . . X X   B2 to E2
#   . . . . .  A3 to E3
#    . . . .   A4 to D4
#     . . O    A5 to C5
kalpa-variant anchor board=hex:3
kalpa-setup black D1 D2 E2 white C5
play b pass
play w pass
5 kalpa-count
#? [black 0 white 21]
6 kalpa-result
#? [white]

# The tenth mirror move in a row is refused.
kalpa-variant anchor board=hex:4
play b A4
play w G4
play b A5
play w G3
play b A6
play w G2
play b A7
play w G1
play b B3
play w F5
play b B4
play w F4
play b B5
play w F3
play b B6
play w F2
play b B7
play w F1
play b C2
#      . . O O     D1 to G1
#     X . . O O    C2 to G2
#    X . . . O O   B3 to G3
#   X X . . . O O  A4 to G4
#    X X . . . O   A5 to F5
#     X X . . .    A6 to E6
#      X X . .     A7 to D7
7 is_legal w E6
#? [0]
8 is_legal w D4
#? [1]
