# Games that are not won by a count, and Go with no edge.

# Atari Go: the first capture wins.
kalpa-variant atari board=square:5
play b A2
play w A1
1 is_legal b pass
#? [0]
play b B1
2 kalpa-result
#? [black]

# With captures_to_win=2, one stone is not enough.
kalpa-variant atari board=square:5 captures_to_win=2
play b A2
play w A1
play b B1
3 kalpa-result
#? [ongoing]

# NoGo: nobody may capture. After B1 on a line of three, both white plays are suicide, so White has lost.
kalpa-variant nogo board=square:5
play b A2
play w A1
4 is_legal b B1
#? [0]
kalpa-variant nogo board=line:3
play b B1
5 kalpa-result
#? [black]

# Kill-all Go: Black starts with several stones, and one white stone left at the end wins for White.
kalpa-variant killall board=square:5 head_start=2
play b C3
6 kalpa-to_move
#? [black]
play b C4
play w A1
play b pass
play w pass
7 kalpa-result
#? [white]

# Toroidal Go: opposite sides are joined, so A1 has four neighbours like any other point.
kalpa-variant toroidal board=torus:5
kalpa-setup black A2 B1 E1 white A1
play b A5
8 kalpa-captured
#? [A1]

# Any graph is a board. Here the leaf has one liberty, and the lone point has none.
kalpa-variant go board=edges:leaf/hub,hub/a,hub/b,a/b,lone
play b A
play w LEAF
play b HUB
9 kalpa-captured
#? [LEAF]
10 is_legal w LONE
#? [0]

# A handicap in Kill-all Go comes on top of Black's opening series, and White's turn is still one stone.
kalpa-variant killall head_start=2
fixed_handicap 2
900 kalpa-to_move
#? [black]
play b E5
play b E4
play w A1
910 kalpa-to_move
#? [black]
