# The complete Progressive Atari Go game of Neto and Taylor's article on Go variants in Abstract
# Games. Black has a handicap stone at G7. White wins 85-84 once the dead stone L11 is lifted. The
# closing passes are not printed there.

kalpa-variant progressive_atari board=square:13
kalpa-setup black G7
# Turn 1
play b L11
# Turn 2
play w C3
play w C11
# Turn 3
play b C5
play b C7
play b C9
# Turn 4
play w D3
play w E3
play w D11
play w E11
# Turn 5
play b G3
play b G4
play b G10
play b G11
play b E5
# Turn 6
play w F2
play w G2
play w H2
play w J2
play w K2
play w L2
# Turn 7
play b H3
play b J3
play b K3
play b L3
play b D5
play b F5
play b E9
# Turn 8
play w A3
play w B3
play w B2
play w M2
play w M3
play w M4
play w M5
play w M6
# Turn 9
play b L4
play b L5
play b L6
play b L7
play b M7
play b N7
play b B5
play b G12
play b G13
# Turn 10
play w F3
play w N6
play w K10
play w L10
play w M10
play w N10
play w K11
play w K12
play w K13
play w M12
# Turn 11
play b A5
play b B9
play b D9
play b K9
play b L9
play b E10
play b F10
play b H10
play b J10
play b K6
play b L8
# Turn 12
play w A10
play w B11
play w B12
play w B13
play w H12
play w H13
play w J11
play w M9
play w N8
play w F11
play w F12
play w F13
# Turn 13
play b C6
play b E8
play b J6
play b B10
play b C10
play b D10
play b A4
play b B4
play b C4
play b D4
play b E4
play b F4
play b A9
# Turn 14
play w M8
play w A11
play w H11
play w pass
# Turn 15
play b pass
# Turn 16
play w pass
#   13 . O . . . O X O . O . . .
#   12 . O . . . O X O . O . O .
#   11 O O O O O O X O O O X . .
#   10 O X X X X X X X X O O O O
#    9 X X X X X . . . . X X O .
#    8 . . . . X . . . . . X O O
#    7 . . X . . . X . . . X X X
#    6 . . X . . . . . X X X O O
#    5 X X X X X X . . . . X O .
#    4 X X X X X X X . . . X O .
#    3 O O O O O O X X X X X O .
#    2 . O . . . O O O O O O O .
#    1 . . . . . . . . . . . . .
#      A B C D E F G H J K L M N
1 list_stones black
#? [(\S+(\s+|$)){50}]
2 list_stones white
#? [(\S+(\s+|$)){45}]
3 kalpa-count L11
#? [black 84 white 85]
4 kalpa-result L11
#? [white]
