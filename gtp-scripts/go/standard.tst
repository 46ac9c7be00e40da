# Capture, ko, suicide and undo, with no command of kalpa's own, so that other engines can take the test too.
boardsize 5
clear_board

#    3 . X O . .
#    2 X O . O .
#    1 . X O . .
#      A B C D E
play b A2
play w D2
play b B3
play w C3
play b B1
play w C1
play b E5
play w B2

# Black takes the ko. A white stone at A1 would be suicide.
play b C2
1 captures black
#? [1]
2 is_legal w A1
#? [0]

# White may not retake the ko at once, but may after an exchange elsewhere.
3 is_legal w B2
#? [0]
play w A5
play b E4
4 is_legal w B2
#? [1]

# Undo restores the ban, and then the captured stone.
undo
undo
5 is_legal w B2
#? [0]
undo
6 captures black
#? [0]
