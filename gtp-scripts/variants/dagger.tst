# Dagger Go: once in the game, Black may place two stones at once.

# A dagger fills both eyes at once.
#    4 . . .
#    3 X X X
#    2 O O O
#    1 . O .
#      A B C
kalpa-variant dagger board=square:3x4
kalpa-setup black A3 B3 C3 white A2 B1 B2 C2
play b A1+C1
1 kalpa-captured
#? [((A2|B1|B2|C2)\s*){4}]
2 kalpa-to_move
#? [white]

# Three eyes are safe.
#    4 . . . . .
#    3 X X X X X
#    2 O O O O O
#    1 . O . O .
#      A B C D E
kalpa-variant dagger board=square:5x4
kalpa-setup black A3 B3 C3 D3 E3 white A2 B1 B2 C2 D1 D2 E2
3 is_legal b A1+C1
#? [0]
4 is_legal b A1+A4
#? [0]

# There is one dagger by default.
kalpa-variant dagger board=square:5
play b A1+A2
play w C3
5 is_legal b E1+E2
#? [0]
6 is_legal b E1
#? [1]

# White has none.
kalpa-variant dagger board=square:5
play b A1
7 is_legal w E1+E2
#? [0]

# A blunt dagger's stones may touch no stone, not even each other. Diagonals are fine.
kalpa-variant blunt_dagger board=square:5
play b A1
play w C3
8 is_legal b D4+E5
#? [1]
9 is_legal b B2+D2
#? [1]
10 is_legal b E4+E5
#? [0]
11 is_legal b C4+E1
#? [0]
12 is_legal b A2+E5
#? [0]

# So it cannot fill eyes.
#    4 . . .
#    3 X X X
#    2 O O O
#    1 . O .
#      A B C
kalpa-variant blunt_dagger board=square:3x4
kalpa-setup black A3 B3 C3 white A2 B1 B2 C2
13 is_legal b A1+C1
#? [0]
