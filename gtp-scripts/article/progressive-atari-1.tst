# The first Progressive Atari Go record of Neto and Taylor's article on Go variants in Abstract
# Games. It is unfinished: twelve full series with no capture. The only atari, M13, is the last
# stone of its series anyway.

kalpa-variant progressive_atari board=square:13
# Turn 1
play b M12
# Turn 2
play w B3
play w C3
# Turn 3
play b B11
play b C11
play b L3
# Turn 4
play w D3
play w L11
play w M11
play w L12
# Turn 5
play b H3
play b J3
play b K3
play b D11
play b E11
# Turn 6
play w L7
play w L8
play w L9
play w L10
play w M6
play w N6
# Turn 7
play b G2
play b M3
play b C7
play b B12
play b G12
play b G13
play b F11
# Turn 8
play w D2
play w L6
play w K11
play w H11
play w J11
play w H12
play w H13
play w M13
# Turn 9
play b A5
play b B5
play b C5
play b C6
play b C8
play b C9
play b B10
play b G11
play b M2
# Turn 10
play w F5
play w F6
play w F7
play w F8
play w F9
play w G10
play w G5
play w H5
play w J5
play w K5
# Turn 11
play b G7
play b G6
play b H6
play b J6
play b J7
play b K7
play b H8
play b K8
play b H9
play b J9
play b K9
# Turn 12
play w A3
play w E3
play w F2
play w F4
play w E1
play w G1
play w H1
play w J1
play w K1
play w L1
play w M1
play w M5
#   13 . . . . . . X O . . . O .
#   12 . X . . . . X O . . O X .
#   11 . X X X X X X O O O O O .
#   10 . X . . . . O . . . O . .
#    9 . . X . . O . X X X O . .
#    8 . . X . . O . X . X O . .
#    7 . . X . . O X . X X O . .
#    6 . . X . . O X X X . O O O
#    5 X X X . . O O O O O . O .
#    4 . . . . . O . . . . . . .
#    3 O O O O O . . X X X X X .
#    2 . . . O . O X . . . . X .
#    1 . . . . O . O O O O O O .
#      A B C D E F G H J K L M N
1 kalpa-to_move
#? [black]
2 kalpa-result
#? [ongoing]
3 list_stones black
#? [(\S+(\s+|$)){36}]
4 list_stones white
#? [(\S+(\s+|$)){42}]
