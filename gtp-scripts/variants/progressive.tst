# Progressive Go: turn t is a series of up to t stones.

# Black has one more stone in turn 3.
kalpa-variant progressive board=square:5
play b A1
play w E5
play w E4
play b C1
play b C2
1 kalpa-to_move
#? [black]

# With series=1222, turn 3 has only two stones.
kalpa-variant progressive board=square:5 series=1222
play b A1
play w E5
play w E4
play b C1
play b C2
2 kalpa-to_move
#? [white]

# Cutting a series short is not a full pass.
kalpa-variant progressive board=square:5
play b A1
play w E5
play w pass
play b pass
3 kalpa-result
#? [ongoing]
4 kalpa-to_move
#? [white]

# Two empty turns end the game.
kalpa-variant progressive board=square:5
play b C3
play w pass
play b pass
5 kalpa-count
#? [black 25 white 0]

# Atari and capture in one series.
kalpa-variant progressive board=square:5
play b A1
play w A2
play w B1
6 kalpa-captured
#? [A1]
7 kalpa-to_move
#? [black]

# Each stone must be legal by itself.
#    4 . . .
#    3 X X X
#    2 O O O
#    1 . O .
#      A B C
kalpa-variant progressive board=square:3x4
kalpa-setup black A3 B3 C3 white A2 B1 B2 C2 turn 5
8 is_legal b A1
#? [0]
9 is_legal b C1
#? [0]

# With separate_groups, no two stones of a series may share a chain. C5 touches C4, C2 would join it
# through an older stone, and D5 is only diagonal.
#    5 . . . . .
#    4 . . . . .
#    3 . . O . .
#    2 . . . . .
#    1 X . . . .
#      A B C D E
kalpa-variant progressive board=square:5 separate_groups=true
kalpa-setup black A1 white C3 to_move white turn 4
play w C4
10 is_legal w C5
#? [0]
11 is_legal w C2
#? [0]
12 is_legal w D5
#? [1]

# Progressive HexGo: three stones take a corner stone in one turn.
kalpa-variant progressive_hexgo board=hex:3
play b C3
play w C1
play w pass
play b D1
play b C2
play b B2
13 kalpa-captured
#? [C1]
14 kalpa-to_move
#? [white]
