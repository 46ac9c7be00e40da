# Keima Go: two stones a turn, a knight's move apart. Each captures by itself, and neither may be suicide.
kalpa-variant keima
play b C3
10 is_legal b D4
#? [0]
20 is_legal b pass
#? [0]
30 kalpa-legal_moves
#? [((A2|A4|B1|B5|D1|D5|E2|E4) ?){8}]
play b D5
40 kalpa-to_move
#? [white]

# The middle of a 3x3 board is a knight's move from nowhere.
kalpa-variant keima board=3
50 is_legal b B2
#? [0]

# The first stone clears the point for the second.
kalpa-variant keima board=4x3
kalpa-setup white A1 B1 C1 B3 D1 black A2 B2 C2 C3
60 is_legal b A3
#? [0]
play b D2
70 list_stones white
#? [B3]
80 is_legal b B1
#? [1]

# A stone whose only partners would be suicide may not be played.
kalpa-variant keima board=3
kalpa-setup white B3 C2 B2 A1
90 is_legal b B1
#? [1]
kalpa-setup white B3 C2 B2 A2
100 is_legal b B1
#? [0]

# Every stone is alive at the count.
kalpa-variant keima board=5
kalpa-setup black C1 C2 C3 C4 C5 white A1
play b pass
play w pass
110 final_score
#? [B\+12]
