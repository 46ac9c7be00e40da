# A row of digits repeats: Black always has one stone, and White two.
kalpa-variant go board=9 series=1212
play b A1
play w A2
10 kalpa-to_move
#? [white]
play w A3
play b A4
20 kalpa-to_move
#? [white]

# A handicap does not exchange their turns.
clear_board
fixed_handicap 2
30 kalpa-to_move
#? [black]

# The first turn is as long as the others.
kalpa-variant go board=9 series=2
play b A1
40 kalpa-to_move
#? [black]
play b A2
50 kalpa-to_move
#? [white]

# Thue-Morse: B WW B W BB W...
kalpa-variant go board=9 series=thue-morse
play b A1
play w B9
play w C9
play b A2
play w D9
play b A3
60 kalpa-to_move
#? [black]
play b A4
70 kalpa-to_move
#? [white]
undo
80 kalpa-to_move
#? [black]
