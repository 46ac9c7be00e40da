# A fight is followed for as long as it runs. The expected answers are model-labelled.
kalpa-param_search threads 1
kalpa-param_search visits 3000

# White's corner has one eye, and lives only by taking three stones in a ladder across the board.
#    4 O O . . . . .
#    3 X X X . O O .
#    2 O O O X X X X
#    1 . O . X X . X
#      A B C D E F G
kalpa-variant chinese board=13
kalpa-setup black A3 B3 C3 D2 E2 F2 G2 H2 J2 D1 E1 G1 J1 white A4 B4 E3 F3 A2 B2 C2 B1
10 kalpa-problem w B2
#? [alive \w+ D3.*]
11 dragon_status B2
#? [critical .* D3]

# White can crawl further along the second line than its first region reaches, but only to its death.
kalpa-setup black B1 B2 B3 C3 D3 E3 F3 G3 H3 J3 K3 L3 L2 L1 white C2
20 kalpa-problem w C2
#? [!alive local.*]
