# Tibetan Go: twelve stones to start with, a limit on distance, delayed recapture and bonuses.

# White starts. From C3 a neighbour, a one-point jump and a knight's move are in reach; E5 and C6
# are not. D15 is near Black only.
kalpa-variant tibetan board=square:17
1 list_stones black
#? [((C7|C15|G3|L15|P3|P11)\s*){6}]
2 list_stones white
#? [((C3|C11|G15|L3|P7|P15)\s*){6}]
3 kalpa-to_move
#? [white]
4 is_legal w D4
#? [1]
5 is_legal w C5
#? [1]
6 is_legal w D5
#? [1]
7 is_legal w E5
#? [0]
8 is_legal w C6
#? [0]
9 is_legal w J9
#? [0]
10 is_legal w D15
#? [0]

# A point that was just emptied is closed, so a snapback has to wait.
kalpa-variant tibetan board=square:17
kalpa-setup black A3 B3 C3 D1 D2 white A2 B2 C1 C2 to_move black
play b B1
play w A1
11 kalpa-captured
#? [B1]
12 is_legal b B1
#? [0]

# One move later it is open.
kalpa-variant tibetan board=square:17
kalpa-setup black A3 B3 C3 D1 D2 white A2 B2 C1 C2 to_move black
play b B1
play w A1
play b D3
play w pass
play b B1
13 kalpa-captured
#? [((A1|A2|B2|C1|C2)\s*){5}]

# Black owns A1 in White's corner, which costs White 20.
kalpa-variant tibetan board=square:17
kalpa-setup black C7 C15 G3 L15 P3 P11 A2 B1 white C3 C11 G15 L3 P7 P15
play w pass
play b pass
14 kalpa-count
#? [black 9 white -14]
15 kalpa-result
#? [black]

# With bonus=sweep, all four 1-1 points give 20, and the centre 5 more.
kalpa-variant tibetan board=square:17 bonus=sweep
kalpa-setup black A1 R1 A17 R17 J9 white C3
play w pass
play b pass
16 kalpa-count
#? [black 30 white 1]
