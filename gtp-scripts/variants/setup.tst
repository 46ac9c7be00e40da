# The stones of a setup come back with every new game, and cannot be undone.
kalpa-variant chinese board=9 setup=black:C3,G7/white:E5
play b A1
clear_board
10 list_stones black
#? [((C3|G7) ?){2}]
20 undo
#? [?cannot undo]
# They are no handicap, so White has just the komi.
30 kalpa-count
#? [black 2 white 8.5]
40 boardsize 5
#? [?unacceptable size]

# The cross of Dots.
kalpa-variant dots setup=cross
50 list_stones black
#? [((T17|U16) ?){2}]
60 list_stones white
#? [((T16|U17) ?){2}]

# Sunjang Baduk: Black's stone in the centre is prescribed, so White begins.
kalpa-variant sunjang
70 kalpa-to_move
#? [white]
80 is_legal w K10
#? [0]

# Inner stones are lifted, and prisoners are ignored.
kalpa-variant sunjang board=7x3 setup=empty komi=0
kalpa-setup black D1 D2 D3 B2 C2 white E1 E2 E3 captures 5 0
90 kalpa-count
#? [black 9 white 6]

# A dead stone is lifted too, and is worth nothing more.
kalpa-setup black D1 D2 D3 white E1 E2 E3 A1
100 kalpa-count A1
#? [black 9 white 6]

# Lifting C1 would leave D1 in atari.
kalpa-variant sunjang board=7x4 setup=empty komi=0
kalpa-setup black C1 D1 C2 C3 C4 white E1 E2 D2 D3 D4
110 kalpa-count
#? [black 8 white 11]

# A seki counts for nobody, even its eyes.
kalpa-variant sunjang board=7x2 setup=empty komi=0
kalpa-setup black A2 B2 B1 C1 C2 D2 white E1 E2 F1 F2 G2
120 kalpa-count
#? [black 0 white 0]
