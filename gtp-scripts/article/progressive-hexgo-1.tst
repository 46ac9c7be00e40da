# The first Progressive HexGo game of Neto and Taylor's article on Go variants in Abstract Games.
# Black wins 48-43. In turn 10, B6 gives atari and B7 captures at once, so the game was not played
# with the atari rule.

kalpa-variant progressive_hexgo board=hex:6
# Turn 1
play b F10
# Turn 2
play w F9
play w G9
# Turn 3
play b E10
play b E9
play b F8
# Turn 4
play w G8
play w G7
play w E7
play w F7
# Turn 5
play b D8
play b E8
play b D7
play b E6
play b F6
# Turn 6
play w G6
play w H5
play w I4
play w J3
play w K2
play w G10
# Turn 7
play b F11
play b C6
play b G5
play b H4
play b I3
play b J2
play b K1
# Turn 8
play w B8
play w C7
play w D6
play w D5
play w D4
play w J6
play w J5
play w J4
# Turn 9
play b A10
play b B9
play b C8
play b D3
play b E5
play b E4
play b E3
play b F2
play b G2
# Turn 10
play w C4
play w A9
play w C5
play w B6
play w B7
play w pass
# Turn 11
play b pass
# Turn 12
play w pass
#        . . . . . X       F1 to K1
#       . X X . . X O      E2 to K2
#      X X . . . X O .     D3 to K3
#     O O X . . X O O .    C4 to K4
#    . O O X . X O . O .   B5 to K5
#   . O . O X X O . . O .  A6 to K6
#    . O O X O O O . . .   A7 to J7
#     . O X X X X O . .    A8 to I8
#      O X . . X O O .     A9 to H9
#       X . . . X X O      A10 to G10
#        . . . . . X       A11 to F11
1 list_stones black
#? [(\S+(\s+|$)){24}]
2 list_stones white
#? [(\S+(\s+|$)){25}]
3 kalpa-count
#? [black 48 white 43]
4 kalpa-result
#? [black]
