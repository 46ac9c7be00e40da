# Paper and Pencil Go: surrounded stones are marked instead of removed, and their points are never
# played again.

# A1 is marked, stays occupied and scores for Black.
#    3 . . .
#    2 X . .
#    1 O . .
#      A B C
kalpa-variant paper board=square:3
kalpa-setup black A2 white A1
play b B1
1 kalpa-captured
#? [A1]
2 is_legal w A1
#? [0]
3 kalpa-count
#? [black 9 white 0]

# A2 has no empty neighbour but touches the mark.
#    3 O . .
#    2 X . .
#    1 O . .
#      A B C
kalpa-variant paper board=square:3
kalpa-setup black A2 white A1 A3
play b B1
play w B2
4 kalpa-captured
#? []

# Suicide is legal, even of one stone.
#    3 . . .
#    2 O . .
#    1 . O .
#      A B C
kalpa-variant paper board=square:3
kalpa-setup white A2 B1
play b A1
5 kalpa-captured
#? [A1]
6 kalpa-count
#? [black 0 white 9]

# Enemy stones are marked first, which keeps C2 alive.
#    3 . X O .
#    2 X O . O
#    1 . X O .
#      A B C D
kalpa-variant paper board=square:4x3
kalpa-setup black A2 B1 B3 white B2 C1 C3 D2
play b C2
7 kalpa-captured
#? [B2]
8 is_legal w B2
#? [0]
