# The statuses of the Japanese 2003 Rules and the WAGC model, on the classic shapes.
# The expected answers are model-labelled.

# Snapback. White can take A5, but Black then takes five stones and keeps one there.
#
#    5 X . O X .
#    4 O O O X X
#    3 X X X X .
#    2 X X X X X
#    1 X X X X X
#      A B C D E
kalpa-variant japanese board=square:5 komi=0
kalpa-setup black A5 D5 D4 E4 A3 B3 C3 D3 A2 B2 C2 D2 E2 A1 B1 C1 D1 E1 white C5 A4 B4 C4
10 kalpa-life A5
#? [capturable-1 proved]
20 kalpa-life C5
#? [dead proved]
30 kalpa-wagc A5
#? [two-eye-alive proved]
40 final_score
#? [B\+11]

# Robert Jasiek's capturable-2 shape. Black keeps no new stone on A7, but does nearby.
#
#    7 X O . . X O .
#    6 . X X X X O O
#    5 X X O O O O .
#    4 O O O O O O O
#    3 X X X X X X X
#    2 . X . X X X X
#    1 X X X X X X X
#      A B C D E F G
kalpa-variant japanese board=square:7 komi=0
kalpa-setup black A7 E7 B6 C6 D6 E6 A5 B5 A3 B3 C3 D3 E3 F3 G3 B2 D2 E2 F2 G2 A1 B1 C1 D1 E1 F1 G1 white B7 F7 F6 G6 C5 D5 E5 F5 A4 B4 C4 D4 E4 F4 G4
50 kalpa-life A7
#? [capturable-2 proved]
60 kalpa-life B7
#? [dead proved]
70 final_status_list dead
#? [B7]
80 final_score
#? [B\+5]

# Bent four in the corner is dead, because no ko threat counts.
#
#    7 O O O . X O .
#    6 . X X X X O O
#    5 X X O O O O .
#    4 O O O O O O O
#    3 X X X X X X X
#    2 . X . X X X X
#    1 X X X X X X X
#      A B C D E F G
kalpa-variant japanese board=square:7 komi=0
kalpa-setup black E7 B6 C6 D6 E6 A5 B5 A3 B3 C3 D3 E3 F3 G3 B2 D2 E2 F2 G2 A1 B1 C1 D1 E1 F1 G1 white A7 B7 C7 F7 F6 G6 C5 D5 E5 F5 A4 B4 C4 D4 E4 F4 G4
90 kalpa-life E7
#? [dead proved]
100 kalpa-life A7
#? [uncapturable proved]
110 final_score
#? [W\+16]

# Three points without capturing. Both inner chains live, and A6 is dame.
#
#    6 . O X X X .
#    5 X X O X X X
#    4 X X O X X .
#    3 O O O O X X
#    2 . O O O O O
#    1 O O . O O O
#      A B C D E F
kalpa-variant japanese board=square:6 komi=0
kalpa-setup black C6 D6 E6 A5 B5 D5 E5 F5 A4 B4 D4 E4 E3 F3 white B6 C5 C4 A3 B3 C3 D3 B2 C2 D2 E2 F2 A1 B1 D1 E1 F1
120 kalpa-life A5
#? [capturable-1 proved]
130 kalpa-life B6
#? [capturable-2 proved]
140 kalpa-wagc A5
#? [two-eye-alive proved]
150 kalpa-wagc B6
#? [alive-in-seki proved]
160 final_status_list dead
#? []
170 final_score
#? [0]

# The two-headed dragon. Both of Black's eyes look false, yet it is pass-alive.
#
#    7 . X X X X X X
#    6 X O O O O O X
#    5 X O . O . O X
#    4 X O O O O O X
#    3 X O O O O O X
#    2 X O O O O O X
#    1 X X X X X X .
#      A B C D E F G
kalpa-variant japanese board=square:7 komi=0
kalpa-setup black B7 C7 D7 E7 F7 G7 A6 G6 A5 G5 A4 G4 A3 G3 A2 G2 A1 B1 C1 D1 E1 F1 white B6 C6 D6 E6 F6 B5 D5 F5 B4 C4 D4 E4 F4 B3 C3 D3 E3 F3 B2 C2 D2 E2 F2
180 kalpa-pass_alive
#? [B7 .* F1]
190 kalpa-territory black
#? [A7 G1]

# Moonshine life: one eye and a ko. White takes the ko and captures before Black may retake.
#
#    5 . X . X O
#    4 X X X O O
#    3 O O O O .
#    2 . O O O O
#    1 O O O O O
#      A B C D E
kalpa-variant japanese board=square:5 komi=0
kalpa-setup black B5 D5 A4 B4 C4 white E5 D4 E4 A3 B3 C3 D3 B2 C2 D2 E2 A1 B1 C1 D1 E1
200 kalpa-life B5
#? [dead proved]
210 kalpa-wagc B5
#? [dead proved]
220 final_score
#? [W\+14]

# Straight four lives with the attacker to move. Straight three, next, does not.
#
#    3 . . . . X O .
#    2 X X X X X O O
#    1 O O O O O O .
#      A B C D E F G
kalpa-variant japanese board=square:7x3 komi=0
kalpa-setup black E3 A2 B2 C2 D2 E2 white F3 F2 G2 A1 B1 C1 D1 E1 F1
230 kalpa-wagc A2
#? [two-eye-alive proved]

# Straight three.
#
#    3 . . . X O . .
#    2 X X X X O O O
#    1 O O O O O . O
#      A B C D E F G
kalpa-variant japanese board=square:7x3 komi=0
kalpa-setup black D3 A2 B2 C2 D2 white E3 E2 F2 G2 A1 B1 C1 D1 E1 G1
240 kalpa-life A2
#? [dead proved]
