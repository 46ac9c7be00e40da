# Three-liberty Go and Rosette: stones on the corners of hexagons. In the diagrams a point joins the
# one beside it and the two diagonally on its other side.

# Three stones capture.
#    7       . .
#    6   . .     . .
#    5 .     . .     .
#    4   . .     . .
#    3 .     X O     .
#    2   . .     X .
#    1       . .
#      A B C D E F G H
kalpa-variant three_liberty board=honeycomb:2
kalpa-setup black D3 F2 white E3
play b F4
1 kalpa-captured
#? [E3]

# Without rosettes a ring is an ordinary chain.
#    7       . .
#    6   . .     . .
#    5 X     . .     .
#    4   O O     . .
#    3 O     O X     .
#    2   O O     . .
#    1       X .
#      A B C D E F G H
kalpa-variant three_liberty board=honeycomb:2
kalpa-setup black A5 D1 E3 white A3 B2 C2 D3 C4 B4
play b D5
2 kalpa-captured
#? [((A3|B2|B4|C2|C4|D3)\s*){6}]

# In Rosette the same ring cannot be captured.
#    7       . .
#    6   . .     . .
#    5 X     . .     .
#    4   O O     . .
#    3 O     O X     .
#    2   O O     . .
#    1       X .
#      A B C D E F G H
kalpa-variant rosette board=honeycomb:2
kalpa-setup black A5 D1 E3 white A3 B2 C2 D3 C4 B4
play b D5
3 kalpa-captured
#? []

# Completing a rosette is never suicide.
#    7       . .
#    6   X .     . .
#    5 X     X .     .
#    4   O O     . .
#    3 .     O X     .
#    2   O O     . .
#    1       X .
#      A B C D E F G H
kalpa-variant rosette board=honeycomb:2
kalpa-setup black A5 B6 D1 E3 D5 white B2 C2 D3 C4 B4 to_move white
play w A3
4 kalpa-captured
#? []

# Without rosettes the same move is.
#    7       . .
#    6   X .     . .
#    5 X     X .     .
#    4   O O     . .
#    3 .     O X     .
#    2   O O     . .
#    1       X .
#      A B C D E F G H
kalpa-variant three_liberty board=honeycomb:2
kalpa-setup black A5 B6 D1 E3 D5 white B2 C2 D3 C4 B4 to_move white
5 is_legal w A3
#? [0]

# Five stones are not a rosette.
#    7       . .
#    6   X .     . .
#    5 X     X .     .
#    4   O O     . .
#    3 .     O X     .
#    2   O O     . .
#    1       X .
#      A B C D E F G H
kalpa-variant rosette board=honeycomb:2
kalpa-setup black A5 B6 D1 E3 D5 white B2 C2 D3 C4 B4
play b A3
6 kalpa-captured
#? [((B2|B4|C2|C4|D3)\s*){5}]

# After a contact play, Black has a ladder that curls back on itself.
kalpa-variant three_liberty board=honeycomb:4
play b H9
play w I9
play b J8
play w J10
play b K10
play w I11
play b J12
play w H11
play b G12
play w G10
play b F10
7 kalpa-captured
#? [((G10|H11|I9|I11|J10)\s*){5}]
