# The second Progressive HexGo game of Neto and Taylor's article on Go variants in Abstract Games.
# After nine full series White resigns.

kalpa-variant progressive_hexgo board=hex:6
# Turn 1
play b F6
# Turn 2
play w C9
play w F9
# Turn 3
play b C6
play b D6
play b E6
# Turn 4
play w D8
play w E7
play w F7
play w G6
# Turn 5
play b A8
play b B7
play b G5
play b H5
play b H6
# Turn 6
play w A9
play w B9
play w F3
play w G3
play w H3
play w F8
# Turn 7
play b H9
play b H8
play b H7
play b J3
play b J2
play b J1
play b I4
# Turn 8
play w D3
play w E3
play w I2
play w I1
play w C10
play w E10
play w G10
play w G9
# Turn 9
play b C4
play b D4
play b E4
play b E5
play b I7
play b J6
play b F2
play b G2
play b G1
#        . X . O X .       F1 to K1
#       . X X . O X .      E2 to K2
#      O O O O O . X .     D3 to K3
#     X X X . . . X . .    C4 to K4
#    . . . X . X X . . .   B5 to K5
#   . . X X X X O X . X .  A6 to K6
#    . X . . O O . X X .   A7 to J7
#     X . . O . O . X .    A8 to I8
#      O O O . . O O X     A9 to H9
#       . . O . O . O      A10 to G10
#        . . . . . .       A11 to F11
1 kalpa-to_move
#? [white]
2 kalpa-result
#? [ongoing]
3 list_stones black
#? [(\S+(\s+|$)){25}]
4 list_stones white
#? [(\S+(\s+|$)){20}]
