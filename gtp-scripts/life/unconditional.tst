# Territory in which no run of plays can live. The expected answers are model-labelled.
#    6 X . X . X X X
#    5 X X X X X X X
#    4 X . . . . X O
#    3 X . . . . X O
#    2 X . O . . X .
#    1 X X X X X X X
#      A B C D E F G
kalpa-variant chinese board=square:7x6
kalpa-setup black A6 C6 E6 F6 G6 A5 B5 C5 D5 E5 F5 G5 A4 F4 A3 F3 A2 F2 A1 B1 C1 D1 E1 F1 G1 white C2 G4 G3
# Only C3 and D3 are away from the walls, and they are too close to be two eyes.
10 unconditional_status C2
#? [dead]
11 unconditional_status C3
#? [black_territory]

# One column wider, there is room for eyes at C3 and E3.
kalpa-setup black A6 C6 E6 F6 G6 A5 B5 C5 D5 E5 F5 G5 A4 G4 A3 G3 A2 G2 A1 B1 C1 D1 E1 F1 G1 white C2
20 unconditional_status C2
#? [undecided]
