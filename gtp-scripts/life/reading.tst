# Problems, and GNU Go's commands for reading.
# The expected answers are model-labelled.
kalpa-param_search threads 1
kalpa-param_search visits 1500

# Three in a row, in the corner of an empty board.
#    9 . . . O X
#    8 O O O O X
#    7 X X X X X
#      A B C D E
kalpa-variant chinese board=9
kalpa-setup black E9 E8 A7 B7 C7 D7 E7 white D9 A8 B8 C8 D8
10 kalpa-problem b
#? [dead local B9\sstake D9 A8 B8 C8 D8\sline B9.*]
11 kalpa-problem w D9
#? [alive proved B9\sstake.*\sline B9]
12 owl_attack D9
#? [1 B9]
13 owl_defend D9
#? [1 B9]
14 dragon_status D9
#? [critical B9 B9]
15 owl_does_attack A9 D9
#? [0]
16 unconditional_status D9
#? [undecided]
trymove w B9
17 dragon_status
#? [B9: alive\sE9: alive]
18 unconditional_status A9
#? [white_territory]
popgo
19 list_stones w
#? [!.*B9.*]
20 popgo
#? [?Stack empty.]
21 attack A1
#? [?vertex must not be empty]
22 restricted_genmove b A1 J1
#? [A1|J1]

# A stone on the second line can be driven to the edge.
#    3 . . X X X
#    2 . X O . .
#    1 . . . . .
#      A B C D E
kalpa-setup black C3 B2 D3 E3 white C2
30 attack C2
#? [1 .*]
31 attack C3
#? [0]

# A ko for one stone: the attacker takes first, and the defender can end it.
#    3 X X . . .
#    2 X X O O O
#    1 X O . O O
#      A B C D E
kalpa-setup black A1 A2 B2 A3 B3 white B1 D1 E1 C2 D2 E2
40 attack B1
#? [2 C1]
41 defend B1
#? [1 C1]

# A race with no eyes and one liberty shared. Whoever starts wins it.
#    3 X X X X O O O O O
#    2 X . O O X X . O O
#    1 X X . O . X X . O
#      A B C D E F G H J
kalpa-setup black A3 B3 C3 D3 A2 A1 B1 E2 F2 F1 G1 white E3 F3 G3 H3 J3 H2 J2 J1 C2 D2 D1
50 analyze_semeai F1 D1
#? [1 1 (B2|C1)]
51 analyze_semeai D1 F1
#? [1 1 (G2|H1)]
