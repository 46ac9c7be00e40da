# Alak: Go on a line, with no pass, where only stones count.

# Only groups next to the new stone are tested.
#    1 . O . O . . .
#      A B C D E F G
kalpa-variant alak board=line:7
kalpa-setup white B1 D1
play b C1
play w G1
1 kalpa-captured
#? []

# Both emptied points are closed for one turn.
#    1 . O O X . . .
#      A B C D E F G
kalpa-variant alak board=line:7
kalpa-setup black D1 white B1 C1
play b A1
2 kalpa-captured
#? [((B1|C1)\s*){2}]
3 is_legal w B1
#? [0]
4 is_legal w C1
#? [0]
5 is_legal w E1
#? [1]

# C1 takes groups on both sides; G1 then takes nothing because F1 has a liberty.
#    1 X X . X X O .
#      A B C D E F G
kalpa-variant alak board=line:7
kalpa-setup black A1 B1 D1 E1 white F1 to_move white
play w C1
play b G1
6 kalpa-captured
#? []
7 kalpa-result
#? [ongoing]
8 is_legal w A1
#? [1]

# Only banned points are empty, so the game is over; stones alone count.
#    1 X O O .
#      A B C D
kalpa-variant alak board=line:4
kalpa-setup black A1 white B1 C1
play b D1
9 kalpa-count
#? [black 2 white 0]
10 kalpa-result
#? [black]

# Endless repetition is a draw. Seven points is the shortest line that has one.
kalpa-variant alak board=line:7
play b A1
play w D1
play b C1
play w E1
play b F1
play w B1
play b G1
play w E1
play b A1
play w D1
11 kalpa-result
#? [draw]
