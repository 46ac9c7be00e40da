# The Rosette game of Neto and Taylor's article on Go variants in Abstract Games. Each player
# completes a ring, the board fills up with nothing captured, and the game is tied 12-12.

kalpa-variant rosette board=honeycomb:2
play b E3
play w C4
play b E5
play w D5
play b E7
play w D3
play b C6
play w F2
play b F4
play w B4
play b H3
play w C2
play b G4
play w D1
play b G2
play w E1
play b F6
play w A5
play b D7
play w A3
play b G6
play w B2
play b H5
play w B6
play b pass
play w pass
#    7       X X
#    6   O X     X X
#    5 O     O X     X
#    4   O O     X X
#    3 O     O X     X
#    2   O O     O X
#    1       O O
#      A B C D E F G H
1 list_stones black
#? [(\S+(\s+|$)){12}]
2 list_stones white
#? [(\S+(\s+|$)){12}]
3 kalpa-count
#? [black 12 white 12]
4 kalpa-result
#? [draw]
