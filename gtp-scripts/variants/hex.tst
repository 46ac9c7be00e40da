# HexGo, TriGo and three-colour HexGo: Go on cells with six neighbours. In the diagrams R is a red
# stone.

# Five neighbours are not enough to capture.
#     . . .    C1 to E1
#    . X . .   B2 to E2
#   . X O X .  A3 to E3
#    . . X .   A4 to D4
#     . . .    A5 to C5
kalpa-variant hexgo board=hex:3
kalpa-setup black B3 D3 C2 C4 white C3
play b D2
1 kalpa-captured
#? []

# The sixth captures, and retaking is suicide.
#     . . .    C1 to E1
#    . X X .   B2 to E2
#   . X O X .  A3 to E3
#    . . X .   A4 to D4
#     . . .    A5 to C5
kalpa-variant hexgo board=hex:3 ko=none
kalpa-setup black B3 D3 C2 C4 D2 white C3
play b B4
2 kalpa-captured
#? [C3]
3 is_legal w C3
#? [0]

# Paired TriGo opens with one stone, and goes on with two at once.
kalpa-variant trigo board=hex:3 paired=true
play b C3
4 is_legal w C1+E1
#? [1]
5 is_legal w pass
#? [1]
6 is_legal w C1
#? [0]
7 is_legal w C1+C1
#? [0]

# With three colours, two passes do not end the game.
kalpa-variant multi_hexgo board=hex:3
play b C3
play w pass
play r pass
8 kalpa-result
#? [ongoing]
9 kalpa-to_move
#? [black]

# Black and Red together surround C1.
#     O . O    C1 to E1
#    X R O .   B2 to E2
#   . . . . .  A3 to E3
#    . . . .   A4 to D4
#     . . .    A5 to C5
kalpa-variant multi_hexgo board=hex:3
kalpa-setup black B2 white C1 E1 D2 red C2
play b D1
10 kalpa-captured
#? [C1]
11 kalpa-to_move
#? [white]

# Three colours bring back the one-stone ko. Positional superko forbids the retake.
#     O . O    C1 to E1
#    X R O .   B2 to E2
#   . . . . .  A3 to E3
#    . . . .   A4 to D4
#     . . .    A5 to C5
kalpa-variant multi_hexgo board=hex:3 ko=positional
kalpa-setup black B2 white C1 E1 D2 red C2
play b D1
12 is_legal w C1
#? [0]

# Situational superko allows it, because Red and not Black is then to move.
#     O . O    C1 to E1
#    X R O .   B2 to E2
#   . . . . .  A3 to E3
#    . . . .   A4 to D4
#     . . .    A5 to C5
kalpa-variant multi_hexgo board=hex:3 ko=situational
kalpa-setup black B2 white C1 E1 D2 red C2
play b D1
13 is_legal w C1
#? [1]

# Only C1 touches a single colour, so it is the only territory.
#     . X .    C1 to E1
#    X X . O   B2 to E2
#   . . . . .  A3 to E3
#    . . . .   A4 to D4
#     R . .    A5 to C5
kalpa-variant multi_hexgo board=hex:3
kalpa-setup black D1 C2 B2 white E2 red A5
play b pass
play w pass
play r pass
14 kalpa-count
#? [black 4 white 1 red 1]
15 kalpa-result
#? [black]
